use std::sync::Arc;
use std::time::Duration;

use guildhall_protocol::text::excerpt;
use guildhall_tools::{Secrets, Tool, ToolError};
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderMap};
use reqwest::{RequestBuilder, Response, StatusCode};
use serde_json::{Value, json};
use url::Url;

use crate::config::SearchService::{self, Brave, SearXng, Tavily};
use crate::config::seconds;
use crate::http::{self, Body, Client};
use crate::template::Variables;
use crate::{Fault, ToolConfig, WebConfig};

pub const WEB_SEARCH: &str = "web_search";
const DEFAULT_SECONDS: u32 = 30;
const RESULTS: usize = 8;
const SNIPPET_CHARS: usize = 500;
const MAX_RETRIES: usize = 3;
const USUAL_DELAY: Duration = Duration::from_secs(1);
/// A longer delay means that a day's or a month's searches are used up.
const LONGEST_DELAY: Duration = Duration::from_secs(15);

/// `None` unless a service is configured.
pub fn contract(web: &WebConfig) -> Result<Option<Tool>, Fault> {
    let is_name = |name: &str| name.len() < 64 && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    match web.search {
        None if web.search_url.is_some() || web.api_key_env.is_some() => {
            Err(Fault::new("no search service is named", "add search = \"searxng\", \"brave\" or \"tavily\""))
        }
        None => Ok(None),
        Some(SearXng) if web.search_url.is_none() => {
            Err(Fault::new("SearXNG has no `search_url`", "add one, such as search_url = \"http://127.0.0.1:8888\""))
        }
        Some(_) if !web.api_key_env.as_deref().is_none_or(is_name) => Err(Fault::new(
            "`api_key_env` is not the name of a variable",
            "put the key into an environment variable, and give that variable's name",
        )),
        Some(_) => Ok(Some(
            super::reader(WEB_SEARCH, "Search the web. Gives titles, addresses and snippets.", "query").second_hand(),
        )),
    }
}

pub fn web_search(contract: Tool, config: &ToolConfig, web: &WebConfig, variables: &Variables) -> Result<Tool, Fault> {
    let service = web.search.unwrap_or(SearXng);
    let (usual_url, path, usual_variable) = match service {
        SearXng => ("", "/search", None),
        Brave => ("https://api.search.brave.com", "/res/v1/web/search", Some("BRAVE_API_KEY")),
        Tavily => ("https://api.tavily.com", "/search", Some("TAVILY_API_KEY")),
    };
    let mut url = http::parse_url("search_url", &variables.expand(web.search_url.as_deref().unwrap_or(usual_url))?)?;
    url.set_path(&format!("{}{path}", url.path().trim_end_matches('/').trim_end_matches(path)));
    let key = web.api_key_env.as_deref().or(usual_variable).map(|name| variables.read(name, None)).transpose()?;
    let header = key.map(|key| match service {
        Brave => ("x-subscription-token".into(), key),
        SearXng | Tavily => ("authorization".into(), format!("Bearer {key}")),
    });
    let headers = http::headers(header.into_iter().collect())?;
    let search =
        Arc::new(Search { service, client: Client::for_service(&url), url, headers, retrying: Default::default() });
    Ok(contract.timeout(seconds(config.timeout_seconds, DEFAULT_SECONDS)).played_by(move |arguments, call| {
        let search = search.clone();
        async move { search.run(arguments["query"].as_str().unwrap_or_default(), call.secrets()).await }
    }))
}

struct Search {
    service: SearchService,
    client: Client,
    url: Url,
    headers: HeaderMap,
    /// Searches that were turned down together try again one after another, or they would be turned down again.
    retrying: tokio::sync::Mutex<()>,
}

impl Search {
    async fn run(&self, query: &str, secrets: &Secrets) -> Result<String, ToolError> {
        let response = self.send(query).await?;
        if self.service == SearXng && response.status() == StatusCode::FORBIDDEN {
            return Err(ToolError::failed("SearXNG refuses to answer in JSON; add json to its `search.formats`"));
        }
        if !response.status().is_success() {
            return Err(ToolError::failed(format!("the search failed: {}", http::complaint(response, secrets).await)));
        }
        let answer: Value = serde_json::from_str(&Body::of(response).await?.text()).unwrap_or_default();
        if !answer.is_object() {
            return Err(ToolError::failed("the search service did not answer in JSON; check `search_url`"));
        }
        let (results, snippet, date) = match self.service {
            SearXng => (&answer["results"], "content", "publishedDate"),
            Brave => (&answer["web"]["results"], "description", "age"),
            Tavily => (&answer["results"], "content", "published_date"),
        };
        // Brave leaves `web` out when it finds nothing.
        if !(results.is_array() || (self.service == Brave && answer["type"] == "search")) {
            let said = excerpt(&secrets.mask(answer.to_string()), 200);
            return Err(ToolError::failed(format!("the answer is no list of results; check `search_url`: {said}")));
        }
        let show = |(index, result): (usize, &Value)| {
            let field = |name, most| excerpt(&secrets.mask(result[name].as_str().unwrap_or_default()), most);
            let lines = [field("title", 200), field("url", 2000), field(date, 40), field(snippet, SNIPPET_CHARS)];
            let lines: Vec<String> = lines.into_iter().filter(|line| !line.is_empty()).collect();
            format!("{}. {}", index + 1, lines.join("\n"))
        };
        let found: Vec<String> = results.as_array().into_iter().flatten().take(RESULTS).enumerate().map(show).collect();
        match answer["unresponsive_engines"].as_array().filter(|engines| !engines.is_empty()) {
            _ if !found.is_empty() => Ok(found.join("\n\n")),
            Some(engines) => {
                Err(ToolError::failed(format!("no results, and these engines failed: {}", json!(engines))))
            }
            None => Ok("No results.".into()),
        }
    }

    /// It tries again after a 429, when the service says that it may.
    async fn send(&self, query: &str) -> Result<Response, ToolError> {
        let mut response = http::send(self.request(query)?).await?;
        let mut turn = None;
        for _ in 0..MAX_RETRIES {
            let Some(delay) = delay_asked(&response).filter(|delay| *delay <= LONGEST_DELAY) else { break };
            if turn.is_none() {
                turn = Some(self.retrying.lock().await);
            }
            tokio::time::sleep(delay).await;
            response = http::send(self.request(query)?).await?;
        }
        Ok(response)
    }

    fn request(&self, query: &str) -> Result<RequestBuilder, ToolError> {
        let client = self.client.get()?;
        let get = |pairs: &[(&str, &str)]| {
            let mut url = self.url.clone();
            url.query_pairs_mut().append_pair("q", query).extend_pairs(pairs);
            client.get(url)
        };
        let request = match self.service {
            SearXng => get(&[("format", "json")]),
            Brave if query.chars().count() > 400 || query.split_whitespace().count() > 50 => {
                return Err(ToolError::failed("the query is too long; use at most 50 words and 400 characters"));
            }
            Brave => get(&[("count", &RESULTS.to_string()), ("text_decorations", "false")]),
            Tavily => {
                let body = json!({"query": query, "max_results": RESULTS}).to_string();
                client.post(self.url.clone()).header(CONTENT_TYPE, "application/json").body(body)
            }
        };
        Ok(request.header(ACCEPT, "application/json").headers(self.headers.clone()))
    }
}

/// `None` unless the response is a 429. Brave lists what is left of each of its limits, and when each is reset.
fn delay_asked(response: &Response) -> Option<Duration> {
    let numbers = |name: &str| {
        let list = response.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
        list.split(',').map(|number| number.trim().parse::<u64>().ok())
    };
    let limits = numbers("x-ratelimit-remaining")
        .zip(numbers("x-ratelimit-reset"))
        .zip(numbers("x-ratelimit-limit").chain(std::iter::repeat(None)));
    // A limit of 0 stands for none.
    let used_up = limits.filter(|((left, _), limit)| *left == Some(0) && *limit != Some(0));
    let reset = used_up.filter_map(|((_, seconds), _)| seconds).max().map(Duration::from_secs);
    (response.status() == StatusCode::TOO_MANY_REQUESTS)
        .then(|| http::retry_after(response).or(reset).unwrap_or(USUAL_DELAY))
}
