//! Which version holds when a store is opened.

use std::sync::Arc;

use guildhall_blackboard::{Store, StoreError};
use guildhall_config::{Canary, Content, LoadedConfig, Loader, diff};
use guildhall_protocol::{Error, Millis};

use super::Mode;
use super::history::{History, LogEntry, VersionEvent};

/// The version that opening the store would put in force. Nothing is recorded.
pub(crate) async fn as_it_would_be(
    loader: &Loader,
    config: LoadedConfig,
    store: &Arc<dyn Store>,
) -> Result<LoadedConfig, Error> {
    let (wanted, _) = wanted(&History::read(store).await?, &config, store).await?;
    Ok(nearest_to(wanted, config, loader).await)
}

/// The content that should be in force, and the content that is stored.
async fn wanted(history: &History, files: &LoadedConfig, store: &Arc<dyn Store>) -> Result<(Content, Content), Error> {
    let stored =
        if history.in_force > 0 { history.content(store, history.in_force).await? } else { Content::default() };
    if history.files.last() == Some(&files.files.digest()) {
        Ok((stored.clone(), stored))
    } else {
        Ok((Content { overrides: stored.overrides.clone(), ..files.files.content(&files.secrets) }, stored))
    }
}

/// `config` is that of the files alone. If they have changed, they make a new version. Otherwise the stored one stays,
/// with its rollout.
pub(crate) async fn in_force(
    loader: &Loader,
    mode: Mode,
    mut config: LoadedConfig,
    store: &Arc<dyn Store>,
    now: Millis,
) -> Result<LoadedConfig, Error> {
    let only_looks = loader.given.lock().only_tools.is_some();
    let mut takes_no_files = mode.takes_no_files;
    if mode.is_store_only {
        return Ok(config);
    }
    // A command on some other machine must not put its files in place of the daemons'.
    if let Some(cluster) = store.cluster().filter(|_| mode.leaves_unfinished) {
        takes_no_files |= !cluster.workers().await?.is_empty();
    }
    let (mut history, stays) = loop {
        let mut history = History::read(store).await?;
        let digest = config.files.digest();
        let (wanted, stored) = wanted(&history, &config, store).await?;
        let are_known = history.files.last() == Some(&digest);
        let stays = takes_no_files && history.in_force > 0;
        let has_more_to_lose = !stored.overrides.is_empty() || history.on_trial.is_some();
        if !only_looks
            && !stays
            && !are_known
            && has_more_to_lose
            && config.content.text.trim().is_empty()
            && !stored.text.trim().is_empty()
        {
            return Err(Error::config(
                format!(
                    "the configuration here is missing or empty, and would replace version {} of the store",
                    history.in_force
                ),
                "name its file with --config; to go on without one, put a comment into guildhall.toml",
            ));
        }
        config = nearest_to(if stays { stored.clone() } else { wanted }, config, loader).await;
        if !only_looks && !stays && (!are_known || config.content != stored) {
            let note = if history.in_force == 0 { "the first".into() } else { diff::summary(&stored, &config.content) };
            let trial = history.trial_on_top_of(&config, store, loader).await?;
            let (event, contents) = VersionEvent::in_force(&config.content, note, Some(digest), trial.as_ref());
            match history.record(store, LogEntry { by: config.files.author(), at: now, event }, &contents).await {
                // Another node has started at the same moment.
                Err(error) if error == StoreError::Fenced.into() => continue,
                recorded => recorded?,
            }
        }
        break (history, stays);
    };
    let config = config.numbered(history.in_force);
    if let Some((number, percent)) = history.on_trial.filter(|_| !only_looks) {
        match Canary::new(loader, &config, history.content(store, number).await?, number, percent).await {
            Ok(canary) => *config.canary.lock() = Some(canary.into()),
            Err(_) if stays => {}
            Err(fault) => {
                let event = VersionEvent::RolledBack { reason: format!("it no longer works: {}", fault.message()) };
                history.record(store, LogEntry { by: "guildhall".into(), at: now, event }, &[]).await?;
            }
        }
    }
    Ok(config)
}

/// A stored part that no longer works is left out, or nobody could start Guildhall in order to drop it.
async fn nearest_to(wanted: Content, mut sound: LoadedConfig, loader: &Loader) -> LoadedConfig {
    if wanted == sound.content {
        return sound;
    }
    match loader.load(wanted.clone(), sound.files.clone(), Some(&sound)).await {
        Ok(config) => return config,
        Err(fault) => tracing::warn!(%fault, "a part of the stored configuration is left out"),
    }
    let without_overrides = Content { overrides: Default::default(), ..wanted.clone() };
    sound = loader.load(without_overrides, sound.files.clone(), Some(&sound)).await.unwrap_or(sound);
    for (key, edit) in wanted.overrides {
        let mut content = sound.content.clone();
        content.overrides.insert(key, edit);
        sound = loader.load(content, sound.files.clone(), Some(&sound)).await.unwrap_or(sound);
    }
    sound
}
