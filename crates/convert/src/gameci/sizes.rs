//! CPU, memory and storage, in the action's units or as quantities.

use podwright_check::Quantity;
use podwright_document::view::View;
use podwright_document::{Findings, Node, map};

use super::inputs::{Inputs, Setting};
use crate::objects::{derived, unless_empty};
use crate::rules::{IMPORT_SURPRISE, IMPORT_VALUE};

const MEBIBYTE: i64 = 1 << 20;
const SCRATCH_SPACE: &str = "2Gi";
const DEFAULT_VOLUME: &str = "5Gi";

/// How to read one sort of amount.
struct Scale {
    /// What a number with no suffix stands for. `None` if the result is too large to count.
    of_bare: fn(Quantity) -> Option<Quantity>,
    /// Rounds up to what Kubernetes can grant.
    of_suffixed: fn(Quantity) -> Option<Quantity>,
    /// No build can run in less.
    least_likely: fn() -> Quantity,
    advice: &'static str,
}

const CPU: Scale = Scale {
    of_bare: |units| millicores(divide_up(units.nanos(), 1024 * 1_000_000)),
    of_suffixed: |cores| millicores(cores.millis()),
    least_likely: || Quantity::from_millis(50),
    advice: "write a number of which 1024 make one core, or a quantity such as `1500m`",
};

const MEMORY: Scale = Scale {
    of_bare: |mebibytes| {
        let bytes = divide_up(mebibytes.nanos().checked_mul(MEBIBYTE.into())?, 1_000_000_000);
        Some(Quantity::from_bytes(bytes.try_into().ok()?))
    },
    of_suffixed: whole_bytes,
    least_likely: || Quantity::from_bytes(32 * MEBIBYTE),
    advice: "write a number of MiB, or a quantity such as `4Gi`",
};

const STORAGE: Scale = Scale {
    of_bare: whole_bytes,
    of_suffixed: whole_bytes,
    least_likely: || Quantity::from_bytes(MEBIBYTE),
    advice: "write a quantity such as `25Gi`",
};

/// The `resources` of every Job's container.
pub(super) fn resources(inputs: Inputs<'_>, findings: &mut Findings) -> Node {
    let mut read = |scale: &Scale, names: [&'static str; 2], usual: Quantity| {
        let [request, limit] =
            names.map(|name| Some((scale.read(inputs.get(name), findings)?, inputs.get(name))));
        let written = |(amount, setting): (Quantity, Setting)| derived(amount.to_string(), setting);
        // A limit alone must not clash with a request that nobody wrote.
        let usual = limit.map_or(usual, |(limit, _)| limit.min(usual));
        (request.map_or_else(|| usual.to_string().into(), written), limit.map(written))
    };
    let (cpu, cpu_limit) = read(&CPU, ["containerCpu", "containerCpuLimit"], Quantity::from(1));
    let (memory, memory_limit) =
        read(&MEMORY, ["containerMemory", "containerMemoryLimit"], Quantity::from_bytes(3072 * MEBIBYTE));
    map! {
        "requests" => map! { "cpu" => cpu, "memory" => memory, "ephemeral-storage" => SCRATCH_SPACE },
        "limits" => unless_empty(map! { "cpu" => cpu_limit, "memory" => memory_limit }),
    }
}

/// The size of the claim.
pub(super) fn volume(setting: Setting<'_>, findings: &mut Findings) -> Node {
    let size = STORAGE.read(setting, findings);
    size.map_or_else(|| DEFAULT_VOLUME.into(), |size| derived(size.to_string(), setting))
}

impl Scale {
    fn read(&self, setting: Setting<'_>, findings: &mut Findings) -> Option<Quantity> {
        let text = setting.text()?.trim();
        let convert = if text.ends_with(char::is_alphabetic) { self.of_suffixed } else { self.of_bare };
        let amount = text.parse().ok().filter(|&amount| amount > Quantity::ZERO).and_then(convert);
        match amount {
            None => {
                let message = format!("{setting} is not an amount that `{}` can have", setting.key());
                findings.error(IMPORT_VALUE, setting, message).help(self.advice);
            }
            Some(amount) if amount < (self.least_likely)() => {
                let message = format!("{setting} asks for only `{amount}`");
                findings.warning(IMPORT_SURPRISE, setting, message).help(self.advice);
            }
            Some(_) => {}
        }
        amount
    }
}

fn millicores(millis: i128) -> Option<Quantity> {
    Some(Quantity::from_millis(millis.try_into().ok()?))
}

fn whole_bytes(amount: Quantity) -> Option<Quantity> {
    let bytes = i64::try_from(amount.units()).ok()?;
    Some(if amount == Quantity::from(bytes) { amount } else { Quantity::from_bytes(bytes) })
}

fn divide_up(amount: i128, divisor: u128) -> i128 {
    amount.cast_unsigned().div_ceil(divisor).cast_signed()
}
