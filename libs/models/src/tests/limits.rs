//! Output limits and reasoning efforts that a server refuses.

use crate::Failure;
use guildhall_protocol::ReasoningEffort;

use super::*;

fn asking_for(max_tokens: u32) -> ModelRequest {
    let mut request = request();
    request.max_tokens = max_tokens;
    request
}

/// Refuses a limit above `most`, with `SENT` in its words standing for the limit.
fn refusing_above(most: u64, status: u16, words: &'static str) -> Server {
    Server::start(move |sent| match sent["max_tokens"].as_u64().unwrap() {
        limit if limit > most => server::raw(
            status,
            &[],
            &json!({"error": {"message": words.replace("SENT", &limit.to_string())}}).to_string(),
        ),
        _ => server::say(Completion::text("Fine.")),
    })
}

fn limits_sent(server: &Server) -> Vec<u64> {
    server.requests().iter().map(|sent| sent["max_tokens"].as_u64().unwrap()).collect()
}

#[tokio::test]
async fn a_limit_above_the_models_ceiling_is_lowered_once_and_for_all() {
    for (words, taken) in [
        ("max_tokens is too large: SENT. This model supports at most 4096 completion tokens", 4096),
        ("max_tokens: SENT > 4096, which is the maximum allowed number of output tokens for m-8000", 4096),
        ("Invalid max_tokens value, the valid range of max_tokens is [1, 4096]", 4096),
        ("`max_tokens` must be less than or equal to `4096`", 4096),
        (
            "'max_tokens' or 'max_completion_tokens' is too large: SENT. This model's maximum context length is 8192 tokens and your request has 700 input tokens",
            4096,
        ),
        ("This model's maximum context length is 6000 tokens. However, you requested SENT output tokens", 3000),
        ("max_tokens=SENT cannot be greater than max_model_len=max_total_tokens=8192", 4096),
        (
            "`inputs` tokens + `max_new_tokens` must be <= 8192. Given: 700 `inputs` tokens and SENT `max_new_tokens`",
            4096,
        ),
        ("The maximum tokens you requested exceeds the model limit of 4096", 4096),
    ] {
        let server = refusing_above(4096, 400, words);
        let model = client(Protocol::Chat, &server);

        let reply = model.complete(&asking_for(16_000)).await.unwrap();
        model.complete(&asking_for(16_000)).await.unwrap();

        assert_eq!(
            (limits_sent(&server), reply.exchange.unwrap().max_tokens),
            (vec![16_000, taken, taken], taken as u32),
            "{words}"
        );
    }
}

#[tokio::test]
async fn a_limit_that_only_this_prompt_or_this_moment_rules_out_is_lowered_for_this_request() {
    for (status, words, tries) in [
        (400, "input length and `max_tokens` exceed context limit: 190000 + SENT > 200000", &[16_000, 8000, 4000][..]),
        (413, "Request too large for model `m` on tokens per minute (TPM): Limit 6000", &[16_000, 8000, 4000]),
        (429, "Request too large for m on tokens per min (TPM): Limit 30000, Requested 36278", &[16_000, 8000, 4000]),
        (400, "This model's maximum context length is 20000 tokens, and you requested SENT", &[16_000, 8000, 4000]),
        (402, "This request requires more credits, or fewer max_tokens. You can only afford 3900.", &[16_000, 3900]),
    ] {
        let server = refusing_above(4096, status, words);
        let model = client(Protocol::Chat, &server);

        model.complete(&asking_for(16_000)).await.unwrap();
        model.complete(&asking_for(16_000)).await.unwrap();

        assert_eq!(limits_sent(&server), tries.repeat(2), "{words}");
    }
}

#[tokio::test]
async fn a_request_that_is_refused_within_the_stream_as_larger_than_the_rate_is_lowered_and_then_an_overflow() {
    let message = "Request too large for m on tokens per min (TPM): Limit 30000, Requested 36278";
    let failed = json!({"type": "response.failed", "response": {"status": "failed", "error": {"code": "rate_limit_exceeded", "message": message}}});
    let server = Server::start(move |_| {
        server::raw(200, &[("content-type", "text/event-stream")], &format!("data: {failed}\n\n"))
    });

    let error = client(Protocol::Responses, &server).complete(&asking_for(16_000)).await.unwrap_err();

    let limits: Value = server.requests().iter().map(|sent| sent["max_output_tokens"].clone()).collect();
    assert_eq!((error.failure, limits), (Failure::Overflow, json!([16_000, 8000, 4000, 2000])));
}

#[tokio::test]
async fn a_complaint_that_only_quotes_the_limit_leaves_it_as_it_was() {
    let server = Server::start(|sent| match sent.get("stream_options") {
        Some(_) => server::raw(422, &[], "<body>.stream_options is not permitted, in a request with max_tokens"),
        None => server::say(Completion::text("Fine.")),
    });
    let reply = client(Protocol::Chat, &server).complete(&asking_for(16_000)).await.unwrap();
    assert_eq!(reply.exchange.unwrap().max_tokens, 16_000);
}

#[tokio::test]
async fn a_prompt_that_leaves_no_room_for_a_reply_is_an_overflow() {
    let server =
        refusing_above(0, 400, "maximum context length is 8192 tokens, and you requested SENT for the completion");
    let error = client(Protocol::Chat, &server).complete(&asking_for(16_000)).await.unwrap_err();
    assert_eq!((error.failure, limits_sent(&server)), (Failure::Overflow, vec![16_000, 4096, 2048]));
}

#[tokio::test]
async fn an_effort_that_the_model_refuses_gives_way_to_the_nearest_and_leaves_the_others_alone() {
    let server = Server::start(|sent| match sent["reasoning_effort"].as_str() {
        Some("max" | "xhigh" | "medium") => server::raw(400, &[], "unsupported value of reasoning_effort"),
        _ => server::say(Completion::text("Fine.")),
    });
    let model = client(Protocol::Chat, &server);

    for effort in [ReasoningEffort::Max, ReasoningEffort::Max, ReasoningEffort::Medium, ReasoningEffort::Low] {
        let mut request = request();
        request.reasoning_effort = Some(effort);
        model.complete(&request).await.unwrap();
    }

    let sent: Value = server.requests().iter().map(|sent| sent["reasoning_effort"].clone()).collect();
    assert_eq!(sent, json!(["max", "xhigh", "high", "high", "medium", null, "low"]));
}
