//! Where a run's logs and words go.

use std::collections::HashSet;
use std::fmt;
use std::io;
use std::sync::OnceLock;

use futures_util::future::BoxFuture;
use podwright_document::Printable;
use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio::sync::{Mutex, mpsc};

use crate::logs::Mask;

/// A line for the user. It is printable, and holds no value of the run's Secrets.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Note {
    /// Something was done or has happened.
    Progress(String),
    /// Something is amiss, and the run goes on.
    Warning(String),
    /// A step has failed.
    Failure(String),
}

pub(crate) struct Output<'a> {
    mask: OnceLock<Mask>,
    logs: Box<dyn Sink + 'a>,
    notes: Box<dyn Fn(Note) + Send + Sync + 'a>,
    told: std::sync::Mutex<HashSet<Note>>,
    failures: mpsc::Sender<io::Error>,
}

/// A writer that several followers share.
trait Sink: Send + Sync {
    fn write<'w>(&'w self, lines: &'w [u8]) -> BoxFuture<'w, io::Result<()>>;
}

impl<W: AsyncWrite + Send + Unpin> Sink for Mutex<W> {
    fn write<'w>(&'w self, lines: &'w [u8]) -> BoxFuture<'w, io::Result<()>> {
        Box::pin(async move {
            let mut writer = self.lock().await;
            writer.write_all(lines).await?;
            writer.flush().await
        })
    }
}

impl<'a> Output<'a> {
    /// The output, and where its first failure to write arrives.
    pub(super) fn new(
        logs: impl AsyncWrite + Send + Unpin + 'a,
        notes: impl Fn(Note) + Send + Sync + 'a,
    ) -> (Self, mpsc::Receiver<io::Error>) {
        let (failures, receiver) = mpsc::channel(1);
        (
            Self {
                mask: OnceLock::new(),
                logs: Box::new(Mutex::new(logs)),
                notes: Box::new(notes),
                told: Default::default(),
                failures,
            },
            receiver,
        )
    }

    /// Covers these values from now on.
    pub(super) fn hide(&self, mask: Mask) {
        self.mask.get_or_init(|| mask);
    }

    pub(crate) fn mask(&self) -> &Mask {
        self.mask.get().unwrap_or(&Mask::NONE)
    }

    /// Writes whole lines, and waits for a slow reader.
    pub(crate) async fn log(&self, lines: &[u8]) {
        if let Err(error) = self.logs.write(lines).await {
            // The first failure ends the run, so a full channel has lost nothing.
            let _ = self.failures.try_send(error);
        }
    }

    pub(super) fn say(&self, words: impl fmt::Display) {
        (self.notes)(Note::Progress(self.safe(words)));
    }

    pub(crate) fn warn(&self, words: impl fmt::Display) {
        (self.notes)(Note::Warning(self.safe(words)));
    }

    pub(super) fn fail(&self, words: impl fmt::Display) {
        (self.notes)(Note::Failure(self.safe(words)));
    }

    /// A waiting pod goes back and forth between the same causes.
    pub(super) fn say_once(&self, words: impl fmt::Display) {
        self.tell_once(Note::Progress(self.safe(words)));
    }

    pub(super) fn warn_once(&self, words: impl fmt::Display) {
        self.tell_once(Note::Warning(self.safe(words)));
    }

    fn tell_once(&self, note: Note) {
        if self.told.lock().is_ok_and(|mut told| told.insert(note.clone())) {
            (self.notes)(note);
        }
    }

    fn safe(&self, words: impl fmt::Display) -> String {
        Printable(&self.mask().text(&words.to_string())).to_string()
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Progress(words) => f.write_str(words),
            Self::Warning(words) => write!(f, "warning: {words}"),
            Self::Failure(words) => write!(f, "error: {words}"),
        }
    }
}
