//! What `guildhall models` shows: the catalogue, with the configuration laid over it.

use std::collections::BTreeMap;

use guildhall_models::catalogue;
use guildhall_protocol::text::excerpt;
use guildhall_protocol::{Error, ErrorKind, ModelSpec};

use crate::resolve::{Unresolved, resolve};
use crate::settings::models;
use crate::settings::{Config, built_in_providers};

impl Unresolved {
    /// What is known about each model whose name holds `part`, in any letter case.
    pub fn models(&self, part: &str) -> BTreeMap<String, ModelSpec> {
        let part = part.to_lowercase();
        let is_a_provider = Config::built_in_providers().any(|(provider, _)| provider == part);
        let fits = |name: &&str| match name.split_once('/') {
            Some((provider, _)) if is_a_provider => provider == part,
            _ => name.to_lowercase().contains(&part),
        };
        let names =
            self.config.models.keys().map(String::as_str).chain(catalogue::names().map(|name| -> &str { name }));
        names.filter(fits).filter_map(|name| Some((name.to_owned(), self.config.model_spec(name)?))).collect()
    }

    /// What is known about a tier or a `PROVIDER/MODEL`, with its full name. If need be, its server is asked.
    pub async fn model_named(&self, written: &str) -> Result<Option<(String, ModelSpec)>, Error> {
        let model = self.config.tiers.get(written).map_or(written, String::as_str);
        let mut spec = self.config.model_spec(model);
        if spec.as_ref().is_none_or(|spec| spec.context_tokens.is_none())
            && let Some(context) = models::context_from_server(&resolve(self)?.providers, model).await
        {
            spec.get_or_insert_default().context_tokens = Some(context);
        }
        Ok(spec.map(|spec| (model.into(), spec)))
    }

    /// The error for a name that [`models`](Self::models) finds nothing for.
    pub fn unknown_model(&self, written: &str) -> Error {
        let provider = written.split('/').next().unwrap_or_default();
        let is_self_hosted = built_in_providers::all().any(|known| known.name == provider && known.is_self_hosted);
        let runs = "it runs all the same, and [models.\"PROVIDER/MODEL\"] can give its size and prices";
        let hint = match models::nearest_listed(written) {
            Some(nearest) => format!("did you mean `{nearest}`? Otherwise {runs}"),
            None if is_self_hosted => format!("it lists hosted models only, so name one that your server has: {runs}"),
            None if written.contains('/') => runs.into(),
            None => "give a provider or a part of a name, or nothing to list them all".into(),
        };
        Error::new(ErrorKind::NotFound, format!("the catalogue has no model `{}`", excerpt(written, 80)), hint)
    }
}
