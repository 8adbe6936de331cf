//! A proxy on loopback that cuts connections. `kubectl proxy` behind it takes off the TLS.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::json;

use super::space::{Background, Space, kubectl};

/// What becomes of a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fate {
    Pass,
    /// The server never sees it.
    LoseRequest,
    /// The connection is cut once this many bytes of the reply are through.
    CutReplyAt(usize),
    /// The reply never comes, and the connection stays open.
    Stall,
    /// The first text becomes the second, which is as long, as a mutating webhook might make it.
    Rewrite(&'static str, &'static str),
}

pub(super) struct Proxy {
    shared: Arc<Shared>,
    _upstream: Background,
}

/// Given a request's first line.
type Policy = Box<dyn FnMut(&str) -> Fate + Send>;

struct Shared {
    policy: Mutex<Policy>,
    clients: Mutex<Vec<TcpStream>>,
    is_down: AtomicBool,
    cuts: AtomicUsize,
}

impl Proxy {
    /// Puts a proxy between podwright and the cluster.
    pub(super) fn before(space: &mut Space, policy: impl FnMut(&str) -> Fate + Send + 'static) -> Self {
        let mut upstream = Background::start(kubectl().args(["proxy", "--port=0"]), "");
        let banner = upstream.wait_for("\n");
        let address =
            banner.split_whitespace().find(|word| word.starts_with("127.0.0.1:")).unwrap().to_owned();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        space
            .connect_to(&json!({"server": format!("http://{}", listener.local_addr().unwrap())}), &json!({}));

        let (clients, is_down, cuts) = Default::default();
        let shared = Arc::new(Shared { policy: Mutex::new(Box::new(policy)), clients, is_down, cuts });
        let proxy = Self { shared: Arc::clone(&shared), _upstream: upstream };
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let (shared, address) = (Arc::clone(&shared), address.clone());
                thread::spawn(move || shared.serve(&client, &address));
            }
        });
        proxy
    }

    /// Cuts every connection, and each new one until it is set up again.
    pub(super) fn set_down(&self, is_down: bool) {
        self.shared.is_down.store(is_down, Ordering::SeqCst);
        self.shared
            .clients
            .lock()
            .unwrap()
            .drain(..)
            .for_each(|client| drop(client.shutdown(Shutdown::Both)));
    }

    /// How many requests or replies were really lost, cut or stalled.
    pub(super) fn cuts(&self) -> usize {
        self.shared.cuts.load(Ordering::SeqCst)
    }
}

impl Shared {
    fn serve(&self, client: &TcpStream, address: &str) -> io::Result<()> {
        self.clients.lock().unwrap().push(client.try_clone()?);
        if self.is_down.load(Ordering::SeqCst) {
            return client.shutdown(Shutdown::Both);
        }
        let (server, fate) = (TcpStream::connect(address)?, Mutex::new(Fate::Pass));
        let close = |_: io::Result<()>| [client, &server].map(|stream| stream.shutdown(Shutdown::Both));
        thread::scope(|scope| {
            scope.spawn(|| close(self.pass_replies(&server, client, &fate)));
            drop(close(self.pass_requests(client, &server, &fate)));
        });
        Ok(())
    }

    fn pass_requests(
        &self,
        mut client: &TcpStream,
        mut server: &TcpStream,
        fate: &Mutex<Fate>,
    ) -> io::Result<()> {
        let mut buffer = vec![0; 1 << 16];
        while let size @ 1.. = client.read(&mut buffer)? {
            let mut text = String::from_utf8(buffer[..size].to_vec()).unwrap();
            if let Some(line) = text.lines().next().filter(|line| line.ends_with(" HTTP/1.1")) {
                *fate.lock().unwrap() = self.policy.lock().unwrap()(line);
            }
            match *fate.lock().unwrap() {
                Fate::LoseRequest => {
                    self.count();
                    break;
                }
                Fate::Rewrite(from, to) => text = text.replace(from, to),
                _ => {}
            }
            server.write_all(text.as_bytes())?;
        }
        Ok(())
    }

    fn pass_replies(
        &self,
        mut server: &TcpStream,
        mut client: &TcpStream,
        fate: &Mutex<Fate>,
    ) -> io::Result<()> {
        let mut buffer = vec![0; 1 << 16];
        while let size @ 1.. = server.read(&mut buffer)? {
            let mut fate = fate.lock().unwrap();
            match *fate {
                Fate::Stall => self.count(),
                Fate::CutReplyAt(left) if left < size => {
                    self.count();
                    return client.write_all(&buffer[..left]);
                }
                passing => {
                    if let Fate::CutReplyAt(left) = passing {
                        *fate = Fate::CutReplyAt(left - size);
                    }
                    drop(fate);
                    client.write_all(&buffer[..size])?;
                }
            }
        }
        Ok(())
    }

    fn count(&self) {
        self.cuts.fetch_add(1, Ordering::SeqCst);
    }
}
