//! The catalogue of models: the command that shows it, what it spares the configuration, and `doctor`.

use guildhall::Config;
use guildhall::harness::{Cue, Harness};
use guildhall::model::{Completion, ToolCall, catalogue};
use guildhall_bench::GOAL;
use serde_json::json;

use crate::support::binary::{Home, repository};
use crate::support::server::{self, Server};
use crate::support::*;

fn example(provider: &str) -> String {
    Config::built_in_providers().find(|(name, _)| *name == provider).unwrap().1.unwrap()
}

#[test]
fn no_page_hint_or_starter_names_a_model_that_is_retired_or_unknown() {
    let home = Home::new("");
    home.run(&["init", "--pack", "grocer"]).exits(0);
    let mut texts = vec![home.read("guildhall.toml").unwrap()];
    texts.extend(Config::built_in_providers().filter_map(|(_, example)| example));
    let pages = ["", "docs"].into_iter().flat_map(|folder| repository().join(folder).read_dir().unwrap());
    let pages = pages.map(|file| file.unwrap().path()).filter(|path| path.extension().is_some_and(|end| end == "md"));
    texts.extend(
        pages.chain([repository().join("runtime/src/lib.rs")]).map(|path| std::fs::read_to_string(path).unwrap()),
    );

    let hosted: Vec<_> = Config::built_in_providers().filter(|(_, example)| example.is_some()).collect();
    let words =
        texts.iter().flat_map(|text| text.split(|sign: char| !sign.is_ascii_alphanumeric() && !"/-._".contains(sign)));
    let mut named = 0;
    for word in words.map(|word| word.trim_end_matches('.')) {
        // A name without its provider is taken to be the first provider's that has it. Capitals mark a placeholder.
        let model = match word.split_once('/') {
            Some((provider, name)) if name != name.to_uppercase() && hosted.iter().any(|it| it.0 == provider) => {
                word.into()
            }
            _ => match hosted.iter().map(|it| format!("{}/{word}", it.0)).find(|it| catalogue::find(it).is_some()) {
                Some(model) => model,
                None => continue,
            },
        };
        let spec = catalogue::find(&model).unwrap_or_else(|| panic!("the catalogue lacks {model}"));
        assert_eq!(spec.retirement_notice(catalogue::date(), 0), None, "{model}");
        assert!(spec.is_priced(), "{model}");
        named += 1;
    }
    assert!(named > 20);
}

#[test]
fn the_command_shows_the_catalogue_under_the_configuration_with_the_keys_of_the_configuration() {
    let model = example("anthropic");
    let listed = json!(catalogue::find(&model));
    let home = Home::new(&format!(
        "tiers.best = '{model}'\nmodels.'{model}'.context_tokens = 5000\nmodels.'own/m'.retirement_date = 2020-01-31"
    ));

    let one = home.run(&["models", "best", "--json"]).exits(0).json();
    assert_eq!((&one["context_tokens"], &one["max_output_tokens"]), (&json!(5000), &listed["max_output_tokens"]));
    let of_provider = home.run(&["models", "anthropic", "--json"]).exits(0).json();
    assert!(
        of_provider[&model] == one
            && of_provider.as_object().unwrap().keys().all(|name| name.starts_with("anthropic/"))
    );
    home.run(&["models"]).exits(0).says(&model).says("2020-01-31 (retired)").says(&catalogue::date().to_string());
    home.run(&["models", &format!("{model}x")]).exits(2).says("did you mean").says("runs all the same");
    home.run(&["models", "vllm"]).exits(2).says("hosted models only");
    assert_lacks(home.run(&["models", "anthropic/nosuch"]).exits(2).err, "did you mean");
    home.run(&["models", "--notice"]).exits(0).says("genai-prices").says("litellm").says("MIT License");

    // What it prints for one model can be pasted into the configuration.
    let tiered = catalogue::names().find(|name| !catalogue::find(name).unwrap().price_tiers.is_empty()).unwrap();
    let pasted = Home::new(&home.run(&["models", tiered]).exits(0).out.replace(tiered, "own/copy"));
    assert_eq!(pasted.run(&["models", "own/copy", "--json"]).json(), json!(catalogue::find(tiered)));
}

#[test]
fn costs_and_a_money_cap_need_no_typed_price_and_a_typed_one_goes_first() {
    let model = example("openai");
    let listed = catalogue::find(&model).unwrap();
    let own = format!("models.'{model}' = {{ input_usd_per_mtok = 100, output_usd_per_mtok = 100 }}");
    let listed_usd = (100.0 * listed.input_usd_per_mtok.unwrap() + 20.0 * listed.output_usd_per_mtok.unwrap()) / 1e6;
    for (prices, usd_a_call) in [("", listed_usd), (&own, 0.012)] {
        let config = format!("model = '{model}'\nlimits.max_task_usd = 5\n{prices}");
        let mut team = Harness::stage().config(&config).script(story(["a"]).on("a", [Cue::text("Found.")])).start();

        let usage = team.complete("Go").usage;

        assert!((usage.cost_usd - 4.0 * usd_a_call).abs() < 1e-8, "{usage:?}");
        assert!(team.model_requests().iter().all(|request| request.temperature.is_none()));
    }
}

#[test]
fn with_a_key_and_no_model_the_error_and_init_name_a_model_of_that_keys_provider() {
    for (variable, provider) in [
        ("ANTHROPIC_API_KEY", "anthropic"),
        ("GOOGLE_API_KEY", "gemini"),
        ("ZAI_API_KEY", "zai"),
        ("AZURE_OPENAI_API_KEY", "azure"),
    ] {
        let mut home = Home::new("");
        home.env.push((variable, "a-key-of-some-length".into()));
        home.run(&["run", "Go"]).exits(2).says(&format!("`export GUILDHALL_MODEL={}`", example(provider)));
        home.run(&["init"]).exits(0).says(&example(provider));
    }
}

/// A model that answers each probe well, unless it is one that `lacks` an ability.
fn probed(lacks: &'static str) -> Server {
    Server::start(move |request| {
        server::say(match (request["tools"].is_array(), lacks) {
            (true, "tools") | (false, "json") => Completion::text("I am only a small model."),
            (true, _) => Completion::calls(vec![ToolCall::new("1", "read_file", "{}")]),
            (false, _) => Completion::text(r#"{"capital": "Paris"}"#),
        })
    })
}

#[test]
fn doctor_probes_a_tool_call_and_a_schema_and_fails_a_model_only_for_what_its_roles_need() {
    let able = probed("");
    for (lacks, role, code, says) in [
        ("", "executor", 0, "model tried/m: answers, keeps to a schema, calls tools"),
        ("tools", "executor", 2, "FAIL  model tried/m: asked to call a tool"),
        ("tools", "planner", 0, "warning: tried/m made no tool call"),
        ("json", "planner", 2, "FAIL  model tried/m: asked for JSON"),
        ("json", "executor", 0, "warning: tried/m did not keep to a schema"),
    ] {
        let tried = probed(lacks);
        let urls = format!("providers.able.base_url = '{}'\nproviders.tried.base_url = '{}'", able.url, tried.url);
        Home::new(&format!("model = 'able/m'\nagents.{role}.model = 'tried/m'\n{urls}"))
            .run(&["doctor"])
            .exits(code)
            .says(says);
        assert_eq!(tried.requests()[0]["response_format"]["type"], "json_schema");
    }
}

#[test]
fn doctor_warns_of_a_retirement_and_a_run_on_a_retired_model_names_its_successor() {
    let (able, gone) = (probed(""), Server::start(|_| server::raw(404, &[], "no such model")));
    let in_days = |days: u32| {
        guildhall::Millis::from(std::time::SystemTime::now() + days * 86_400 * SECOND).utc_date().to_string()
    };
    let home = |server: &Server, date: &str| {
        let spec = format!("{{ retirement_date = '{date}', successor = 'mock/next' }}");
        Home::new(&format!("model = 'mock/m'\nproviders.mock.base_url = '{}'\nmodels.'mock/m' = {spec}", server.url))
    };

    home(&able, &in_days(30)).run(&["doctor"]).exits(0).says("warning: mock/m will be retired on");
    assert_lacks(home(&able, &in_days(300)).run(&["doctor"]).exits(0).out, "retired");
    home(&gone, "2020-01-31").run(&["doctor"]).exits(2).says("mock/m was retired on 2020-01-31");
    home(&gone, "2020-01-31").run(&["run", GOAL]).exits(1).says("its successor is mock/next");
    home(&gone, "soon").run(&["run", GOAL]).exits(2).says("a date such as");
}

#[test]
fn doctor_names_a_misspelt_model_and_a_misspelt_table_of_prices() {
    let (able, model) = (probed(""), example("mistral"));
    let doctor = |config: String| {
        Home::new(&format!("providers.mistral.base_url = '{}'\n{config}", able.url)).run(&["doctor"]).exits(0)
    };
    let meant = format!("did you mean `{model}`?");

    doctor(format!("model = '{model}x'")).says("is not in the catalogue").says(&meant);
    for table in [&format!("{model}x"), model.trim_start_matches("mistral/")] {
        doctor(format!("model = '{model}'\nmodels.'{table}'.context_tokens = 9000")).says("no role uses").says(&meant);
    }
    assert_lacks(doctor(format!("model = '{model}'\nmodels.'other/m'.context_tokens = 9000")).out, "no role uses");
}
