//! The logs of all containers of a step.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::stream::{FuturesUnordered, StreamExt, TryStreamExt};
use podwright_check::api::core_v1::Pod;
use podwright_document::Node;
use podwright_document::view::View;
use tokio::sync::{Mutex, Semaphore, watch};

use super::follow::{Follower, Life};
use crate::api::{ApiError, Cluster, name_of, uid_of};
use crate::pod::{Member, Restart, Stage, is_over, members};
use crate::run::Output;

/// Each log that is read takes a connection, and a finished Job can have thousands.
const MOST_FINISHED_AT_ONCE: usize = 32;

/// Starts a follower for each container that has started, and tells it what becomes of the container.
pub(crate) struct Transcript<'a> {
    cluster: &'a Cluster,
    output: &'a Output<'a>,
    patience: Duration,
    main: &'a str,
    is_parallel: bool,
    /// By pod UID and container; `None` once the container will write no more.
    lives: HashMap<(String, String), Option<watch::Sender<Life>>>,
    /// Keeps logs in order where their containers ran one after another.
    turns: HashMap<String, Arc<Mutex<()>>>,
    finished_slots: Arc<Semaphore>,
    followers: FuturesUnordered<BoxFuture<'a, Result<(), ApiError>>>,
}

impl<'a> Transcript<'a> {
    pub(crate) fn new(
        cluster: &'a Cluster,
        output: &'a Output<'a>,
        patience: Duration,
        main: &'a str,
        is_parallel: bool,
    ) -> Self {
        let (lives, turns, followers) = Default::default();
        let finished_slots = Arc::new(Semaphore::new(MOST_FINISHED_AT_ONCE));
        Self { cluster, output, patience, main, is_parallel, lives, turns, finished_slots, followers }
    }

    /// Takes in the latest state of a pod.
    pub(crate) fn observe(&mut self, pod: &Node, is_gone: bool) {
        for member in members(Pod::of(pod)).filter(|member| member.has_started()) {
            let life = Life { restarts: member.restarts(), is_running: member.is_running() };
            let has_ended = is_gone || is_over(Pod::of(pod)) || member.final_exit().is_some();
            let key = (uid_of(pod).to_owned(), member.name().to_owned());
            if !self.lives.contains_key(&key) {
                let sender = self.follow(pod, member, life, has_ended);
                self.lives.insert(key.clone(), Some(sender));
            }
            let Some(slot) = self.lives.get_mut(&key) else { continue };
            if let Some(sender) = slot {
                sender.send_if_modified(|known| std::mem::replace(known, life) != life);
            }
            slot.take_if(|_| has_ended);
        }
    }

    /// Copies logs until one of them has ended, or for ever if none is being followed. Safe to cancel.
    pub(crate) async fn advance(&mut self) -> Result<(), ApiError> {
        match self.followers.next().await {
            Some(result) => result,
            None => std::future::pending().await,
        }
    }

    /// Copies all that has been written so far, and stops.
    pub(crate) async fn finish(self) -> Result<(), ApiError> {
        drop(self.lives);
        self.followers.try_collect().await
    }

    fn follow(&mut self, pod: &Node, member: Member<'_>, life: Life, has_ended: bool) -> watch::Sender<Life> {
        let (pod_name, container) = (name_of(pod), member.name());
        let prefix = match (self.is_parallel, container == self.main) {
            (false, true) => String::new(),
            (false, false) => format!("[{container}] "),
            (true, true) => format!("[{pod_name}] "),
            (true, false) => format!("[{pod_name}/{container}] "),
        };
        let follower = Follower {
            cluster: self.cluster,
            output: self.output,
            pod: pod_name.to_owned(),
            container: container.to_owned(),
            prefix,
            may_restart: member.restart != Restart::Never,
            patience: self.patience,
        };
        let lane = if self.is_parallel { uid_of(pod) } else { "" };
        let turn = Arc::clone(self.turns.entry(lane.to_owned()).or_default());
        let slots = Arc::clone(&self.finished_slots);
        let comes_first = has_ended || member.stage == Stage::Init;
        let (sender, receiver) = watch::channel(life);
        self.followers.push(Box::pin(async move {
            let _turn = Some(turn.lock().await).filter(|_| comes_first);
            let _slot = if has_ended { slots.acquire().await.ok() } else { None };
            follower.run(receiver).await
        }));
        sender
    }
}
