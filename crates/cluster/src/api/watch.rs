//! A list and then a watch, kept up across broken connections.

use std::collections::VecDeque;
use std::time::Duration;

use futures_util::stream::{self, BoxStream, StreamExt};
use http::StatusCode;
use podwright_document::Node;
use tokio::time::timeout;

use super::{ApiError, Cluster, Failure, Outage, Selection, Stream, metadata_text, parse};
use crate::lines::Lines;

/// The server ends each watch after this many seconds, so a longer silence means a dead connection.
const LIFETIME: &str = "45";
const LONGEST_SILENCE: Duration = Duration::from_secs(60);

/// What a watch saw.
#[derive(Debug)]
pub(crate) enum Change {
    /// All that there is now. It comes first, and again if the server has forgotten where the watch was.
    Listed(Vec<Node>),
    Applied(Node),
    /// The object as it last was.
    Deleted(Node),
    /// The server is out of reach, for this reason.
    Disconnected(String),
    Reconnected,
}

/// Changes as they come.
pub(crate) type Changes = BoxStream<'static, Result<Change, ApiError>>;

impl Change {
    /// The objects that are new or changed.
    pub(crate) fn into_objects(self) -> Vec<Node> {
        match self {
            Self::Listed(objects) => objects,
            Self::Applied(object) => vec![object],
            _ => Vec::new(),
        }
    }
}

struct Watch {
    cluster: Cluster,
    selection: Selection,
    /// Where to resume; `None` calls for a list.
    version: Option<String>,
    connection: Option<(Stream, Lines)>,
    ready: VecDeque<Change>,
    outage: Outage,
    is_reported_lost: bool,
}

impl Cluster {
    /// Every change to a selection. It ends only with an error: a refusal, or an outage past `patience`.
    pub(crate) fn watch(&self, selection: Selection, patience: Duration) -> Changes {
        let (version, connection, ready, is_reported_lost) = Default::default();
        let (cluster, outage) = (self.clone(), Outage::new(patience));
        let watch = Watch { cluster, selection, version, connection, ready, outage, is_reported_lost };
        stream::try_unfold(watch, |mut watch| async { Ok(Some((watch.next().await?, watch))) }).fuse().boxed()
    }
}

impl Watch {
    async fn next(&mut self) -> Result<Change, ApiError> {
        loop {
            if let Some(change) = self.ready.pop_front() {
                return Ok(change);
            }
            let Err(error) = self.advance().await else { continue };
            self.connection = None;
            if error.code() == Some(StatusCode::GONE) {
                self.version = None;
                self.outage.pause().await;
                continue;
            }
            // One broken connection is routine, and not worth a word.
            if self.outage.has_begun() && !std::mem::replace(&mut self.is_reported_lost, true) {
                self.ready.push_back(Change::Disconnected(error.cause()));
            }
            self.outage.endure(error).await?;
        }
    }

    async fn advance(&mut self) -> Result<(), ApiError> {
        let action = self.selection.resource.action("watch");
        let Some(version) = &self.version else {
            let listing = self.cluster.list(&self.selection).await?;
            self.version = Some(listing.version);
            self.ready.push_back(Change::Listed(listing.items));
            return Ok(());
        };
        if self.connection.is_some() {
            return self.read().await.map_err(|failure| self.cluster.error(action, failure));
        }
        let options = [
            ("watch", "true"),
            ("resourceVersion", version),
            ("allowWatchBookmarks", "true"),
            ("timeoutSeconds", LIFETIME),
        ];
        let path = self.selection.path(self.cluster.namespace(), &options);
        self.connection = Some((self.cluster.stream(action, &path).await?, Lines::default()));
        self.outage.end();
        if std::mem::take(&mut self.is_reported_lost) {
            self.ready.push_back(Change::Reconnected);
        }
        Ok(())
    }

    async fn read(&mut self) -> Result<(), Failure> {
        let Some((stream, lines)) = &mut self.connection else { return Ok(()) };
        let Some(bytes) = timeout(LONGEST_SILENCE, stream.next()).await.map_err(|_| Failure::Silent)?? else {
            self.connection = None;
            self.outage.pause().await;
            return Ok(());
        };
        for line in lines.push(&bytes) {
            let mut event = parse(line)?;
            let object = event.get_mut("object").map(std::mem::take).unwrap_or_default();
            let sort = event.get("type").and_then(Node::as_str);
            if sort == Some("ERROR") {
                let code = object.get("code").and_then(Node::as_int).and_then(|code| code.try_into().ok());
                let code = code.and_then(|code| StatusCode::from_u16(code).ok());
                return Err(Failure::refused(code.unwrap_or(StatusCode::INTERNAL_SERVER_ERROR), &object));
            }
            self.version = Some(metadata_text(&object, "resourceVersion").to_owned());
            match sort {
                Some("ADDED" | "MODIFIED") => self.ready.push_back(Change::Applied(object)),
                Some("DELETED") => self.ready.push_back(Change::Deleted(object)),
                _ => {}
            }
        }
        Ok(())
    }
}
