//! Talking to an API server in trees: requests, watches and their failures.

mod connect;
mod error;
mod outage;
mod resource;
mod watch;

use std::fmt;
use std::time::Duration;

use bytes::Bytes;
use http::header::{CONTENT_TYPE, USER_AGENT, WARNING};
use http::{Method, Request, Response};
use http_body_util::BodyExt;
use kube::client::Body;
use podwright_document::view::{Field, Text};
use podwright_document::{Entry, Map, Node, Printable, map};
use serde_json::Value as Json;
use tokio::time::timeout;

pub use connect::{ConnectError, ConnectOptions};
pub use error::{ApiError, Failure};
pub(crate) use outage::Outage;
pub use resource::{Action, Resource};
pub(crate) use resource::{Selection, with_query};
pub(crate) use watch::{Change, Changes};

/// A server answers within a minute or says that it could not; admission webhooks may use most of that.
const REPLY_TIMEOUT: Duration = Duration::from_secs(65);
const PAGE_SIZE: &str = "500";

/// A namespace of a cluster, and the credentials for it. Clones share their connections.
#[derive(Clone)]
pub struct Cluster {
    client: kube::Client,
    server: String,
    /// `None` for a pod's own credentials.
    context: Option<String>,
    /// `None` for all of them.
    namespace: Option<String>,
}

/// An object as the server stored it.
pub(crate) struct Created {
    pub(crate) object: Node,
    pub(crate) warnings: Vec<String>,
}

/// Objects, and the version from which to watch them.
pub(crate) struct Listing {
    pub(crate) items: Vec<Node>,
    version: String,
}

impl Cluster {
    /// The namespace that requests go to, unless they go to all.
    pub fn namespace(&self) -> Option<&str> {
        self.namespace.as_deref()
    }

    /// The same cluster, for listing and watching across namespaces.
    #[must_use]
    pub fn in_all_namespaces(self) -> Self {
        Self { namespace: None, ..self }
    }

    /// The same cluster, in another namespace.
    #[must_use]
    pub fn in_namespace(self, namespace: &str) -> Self {
        Self { namespace: Some(namespace.to_owned()), ..self }
    }

    /// Fetches an object.
    pub async fn get(&self, resource: Resource, name: &str) -> Result<Node, ApiError> {
        let path = resource.object_path(self.namespace(), name);
        Ok(self.exchange(resource.action("get"), Method::GET, &path, None).await?.into_body())
    }

    /// Fetches an object that may not exist.
    pub(crate) async fn find(&self, resource: Resource, name: &str) -> Result<Option<Node>, ApiError> {
        match self.get(resource, name).await {
            Err(error) if error.is_not_found() => Ok(None),
            other => other.map(Some),
        }
    }

    pub(crate) async fn list(&self, selection: &Selection) -> Result<Listing, ApiError> {
        let (mut items, mut next_page) = (Vec::new(), String::new());
        loop {
            let path = selection.path(self.namespace(), &[("limit", PAGE_SIZE), ("continue", &next_page)]);
            let action = selection.resource.action("list");
            let mut page = self.exchange(action, Method::GET, &path, None).await?.into_body();
            items.extend(
                page.get_mut("items").and_then(Node::as_list_mut).into_iter().flat_map(std::mem::take),
            );
            next_page = metadata_text(&page, "continue").to_owned();
            if next_page.is_empty() {
                return Ok(Listing { items, version: metadata_text(&page, "resourceVersion").to_owned() });
            }
        }
    }

    pub(crate) async fn create(&self, resource: Resource, object: &Node) -> Result<Created, ApiError> {
        self.post(resource, object, "").await
    }

    /// Fails as [`create`](Self::create) would, but stores nothing.
    pub(crate) async fn rehearse(&self, resource: Resource, object: &Node) -> Result<(), ApiError> {
        self.post(resource, object, "All").await.map(drop)
    }

    async fn post(&self, resource: Resource, object: &Node, dry_run: &str) -> Result<Created, ApiError> {
        let options = [("fieldValidation", "Strict"), ("fieldManager", "podwright"), ("dryRun", dry_run)];
        let path = with_query(resource.collection_path(self.namespace()), options);
        let reply = self.exchange(resource.action("create"), Method::POST, &path, Some(object)).await?;
        let warnings = reply.headers().get_all(WARNING).iter().filter_map(warning_text).collect();
        Ok(Created { warnings, object: reply.into_body() })
    }

    /// Applies a JSON merge patch.
    pub(crate) async fn patch(&self, resource: Resource, name: &str, patch: &Node) -> Result<(), ApiError> {
        let path = resource.object_path(self.namespace(), name);
        self.exchange(resource.action("patch"), Method::PATCH, &path, Some(patch)).await.map(drop)
    }

    /// Deletes the object with this UID and what it owns. It is no error if that is gone or was replaced.
    pub(crate) async fn delete(&self, resource: Resource, name: &str, uid: &str) -> Result<(), ApiError> {
        let options = map! { "propagationPolicy" => "Background", "preconditions" => map! { "uid" => uid } };
        let path = resource.object_path(self.namespace(), name);
        match self.exchange(resource.action("delete"), Method::DELETE, &path, Some(&options)).await {
            Err(error) if error.is_not_found() || error.is_conflict() => Ok(()),
            other => other.map(drop),
        }
    }

    /// Whether the server says that it would refuse `action`.
    pub(crate) async fn forbids(&self, action: Action) -> Result<bool, ApiError> {
        const REVIEWS: Resource = Resource::ACCESS_REVIEW;
        let Action { verb, resource, subresource } = action;
        let attributes = map! {
            "namespace" => self.namespace(), "verb" => verb, "group" => resource.group(),
            "resource" => resource.plural, "subresource" => subresource,
        };
        let review = map! { "spec" => map! { "resourceAttributes" => attributes } };
        let path = REVIEWS.collection_path(None);
        let reply = self.exchange(REVIEWS.action("create"), Method::POST, &path, Some(&review)).await?;
        Ok(reply.body().get("status").and_then(|status| status.get("allowed")?.as_bool()) == Some(false))
    }

    /// Starts a reply that goes on for as long as there is something to say.
    pub(crate) async fn stream(&self, action: Action, path: &str) -> Result<Stream, ApiError> {
        let reply = timeout(REPLY_TIMEOUT, self.send(Method::GET, path, None)).await;
        let reply = reply.unwrap_or(Err(Failure::Silent)).map_err(|failure| self.error(action, failure))?;
        Ok(Stream(reply.into_body()))
    }

    pub(crate) fn error(&self, action: Action, failure: Failure) -> ApiError {
        ApiError::new(self, action, failure)
    }

    async fn exchange(
        &self,
        action: Action,
        method: Method,
        path: &str,
        body: Option<&Node>,
    ) -> Result<Response<Node>, ApiError> {
        let exchange = async {
            let (head, body) = self.send(method, path, body).await?.into_parts();
            Ok(Response::from_parts(head, parse(&body.collect().await?.to_bytes())?))
        };
        let reply = timeout(REPLY_TIMEOUT, exchange).await.unwrap_or(Err(Failure::Silent));
        reply.map_err(|failure| self.error(action, failure))
    }

    async fn send(&self, method: Method, path: &str, body: Option<&Node>) -> Result<Response<Body>, Failure> {
        let media = if method == Method::PATCH { "application/merge-patch+json" } else { "application/json" };
        let body = body.map(serde_json::to_vec).transpose().map_err(Failure::Garbled)?;
        let request = Request::builder()
            .method(method)
            .uri(path)
            .header(CONTENT_TYPE, media)
            .header(USER_AGENT, concat!("podwright/", env!("CARGO_PKG_VERSION")))
            .body(body.map_or_else(Body::empty, Body::from))
            .map_err(kube::Error::HttpError)?;
        let reply = self.client.send(request).await?;
        let code = reply.status();
        if code.is_success() {
            return Ok(reply);
        }
        // A proxy on the way answers in any form that it likes.
        let status = parse(&reply.into_body().collect().await?.to_bytes()).unwrap_or_default();
        Err(Failure::refused(code, &status))
    }
}

/// `https://10.0.0.1 (context staging), namespace ci`.
impl fmt::Display for Cluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.context {
            Some(context) => write!(f, "{} (context {})", self.server, Printable(context))?,
            None => write!(f, "{} (this pod's account)", self.server)?,
        }
        self.namespace().map_or(Ok(()), |namespace| write!(f, ", namespace {}", Printable(namespace)))
    }
}

impl fmt::Debug for Cluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Cluster({self})")
    }
}

/// The body of a long reply.
pub(crate) struct Stream(Body);

impl Stream {
    /// The next bytes, or `None` at the proper end. Safe to cancel.
    pub(crate) async fn next(&mut self) -> Result<Option<Bytes>, Failure> {
        Ok(self.0.frame().await.transpose()?.map(|frame| frame.into_data().unwrap_or_default()))
    }
}

/// A text field of an object's `metadata`, empty if it is absent.
pub(crate) fn metadata_text<'a>(object: &'a Node, key: &'a str) -> &'a str {
    Field::root(object).child("metadata").get::<Text>(key).as_str()
}

pub(crate) fn name_of(object: &Node) -> &str {
    metadata_text(object, "name")
}

pub(crate) fn uid_of(object: &Node) -> &str {
    metadata_text(object, "uid")
}

pub(crate) fn is_terminating(object: &Node) -> bool {
    !metadata_text(object, "deletionTimestamp").is_empty()
}

/// The text of a header such as `299 - "would violate PodSecurity \"restricted\""`.
fn warning_text(header: &http::HeaderValue) -> Option<String> {
    let quoted = header.as_bytes().splitn(3, |&byte| byte == b' ').nth(2)?;
    serde_json::from_slice(quoted).ok()
}

/// A reply has no places to point at, and no limit on its size applies, so it skips the document reader.
fn parse(json: &[u8]) -> Result<Node, Failure> {
    fn tree(json: Json) -> Node {
        match json {
            Json::Null => Node::default(),
            Json::Bool(flag) => flag.into(),
            Json::Number(number) => number.as_i64().map_or_else(|| number.as_f64().into(), Node::from),
            Json::String(text) => text.into(),
            Json::Array(items) => items.into_iter().map(tree).collect(),
            Json::Object(fields) => {
                fields.into_iter().map(|(key, value)| Entry::new(key, tree(value))).collect::<Map>().into()
            }
        }
    }
    serde_json::from_slice(json).map(tree).map_err(Failure::Garbled)
}
