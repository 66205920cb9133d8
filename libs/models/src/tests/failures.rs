use crate::Failure::{self, *};

use super::*;

async fn failure_of(protocol: Protocol, status: u16, headers: &'static [(&str, &str)], body: String) -> ModelError {
    let server = Server::start(move |_| server::raw(status, headers, &body));
    client(protocol, &server).complete(&request()).await.unwrap_err()
}

#[tokio::test]
async fn each_providers_errors_mean_what_its_documentation_says() {
    let error = |fields: Value| json!({"error": fields});
    let said = |message: &str| error(json!({"message": message}));
    let cases: [(u16, Value, Failure); 15] = [
        (401, said("Incorrect API key provided: the-secret-key"), Refused),
        (400, json!([said("API key not valid. Please pass a valid API key.")]), Refused),
        (429, error(json!({"type": "insufficient_quota", "code": null})), Refused),
        (402, said("Insufficient Balance"), Refused),
        (400, error(json!({"code": "Arrearage"})), Refused),
        (429, error(json!({"details": {"error_code": "enforced_spend_limit_reached"}})), Refused),
        (429, error(json!({"code": "rate_limit_exceeded"})), Busy),
        (529, error(json!({"type": "overloaded_error"})), Busy),
        (502, "<html>Bad gateway</html>".into(), Busy),
        (400, error(json!({"code": "context_length_exceeded"})), Overflow),
        (400, error(json!({"code": 400, "type": "exceed_context_size_error"})), Overflow),
        (400, said("prompt is too long: 201000 tokens > 200000 maximum"), Overflow),
        (400, said("Range of input length should be [1, 30720]"), Overflow),
        (400, said("This model's maximum context length is 4096 tokens"), Overflow),
        (404, said("model \"m\" not found"), Rejected),
    ];
    for (status, body, failure) in cases {
        let error = failure_of(Protocol::Chat, status, &[], body.to_string()).await;
        assert_eq!(error.failure, failure, "{body}");
        assert_lacks(error.message, KEY);
    }
}

#[tokio::test]
async fn retry_after_is_read_in_each_of_its_forms() {
    let forms: [(&[(&str, &str)], _); 4] = [
        (&[("retry-after", "1.5")], Some(1500)),
        (&[("retry-after", "9"), ("retry-after-ms", "250")], Some(250)),
        (&[("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT")], None),
        (&[("retry-after", "-1e999")], None),
    ];
    for (headers, millis) in forms {
        let error = failure_of(Protocol::Chat, 429, headers, String::new()).await;
        assert_eq!(error.retry_after, millis.map(Duration::from_millis));
    }
    let far_off = &[("retry-after", "Wed, 01 Jan 9000 00:00:00 GMT")];
    assert!(failure_of(Protocol::Chat, 503, far_off, String::new()).await.retry_after.is_some());
}

#[tokio::test]
async fn no_nonsense_after_status_200_is_taken_for_a_reply() {
    let overloaded = json!({"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}});
    let misplaced = json!({"type": "content_block_delta", "index": 7, "delta": 3, "choices": [{"delta": []}]});
    for (protocol, _) in PROTOCOLS {
        for event in [overloaded.clone(), misplaced.clone(), json!({}), json!([1]), json!("text"), Value::Null] {
            assert_eq!(reply_to(protocol, vec![event]).await.unwrap_err().failure, Interrupted);
        }
        let page = failure_of(protocol, 200, &[("content-type", "text/html")], "<html>".into()).await;
        assert_has(page.message, "check `base_url`");
    }
}

#[tokio::test]
async fn a_silent_server_times_out() {
    let server = Server::start(|_| server::never());
    let impatient = Connection { timeout: Duration::from_millis(1), ..connection(Protocol::Chat, &server.url) };

    let error = HttpModel::new(impatient).unwrap().complete(&request()).await.unwrap_err();

    assert_has(error.message, "`timeout_seconds`");
}

#[tokio::test]
async fn a_request_that_can_never_fit_is_an_overflow_and_advice_against_a_retry_is_taken() {
    use crate::Failure::{Overflow, Rejected};
    let said = |message: &str| json!({"error": {"message": message}}).to_string();
    for (status, message) in [
        (429, "Request too large for m on tokens per min"),
        (400, "input length and `max_tokens` exceed context limit"),
    ] {
        assert_eq!(failure_of(Protocol::Chat, status, &[], said(message)).await.failure, Overflow);
    }
    assert_eq!(failure_of(Protocol::Chat, 500, &[("x-should-retry", "false")], said("No.")).await.failure, Rejected);
}

#[tokio::test]
async fn a_stream_of_keep_alive_comments_is_still_a_silence() {
    let server = Server::start(|_| {
        let comments =
            futures::stream::repeat(Ok::<_, std::convert::Infallible>(": keep-alive\n\nevent: ping\ndata: {}\n\n"));
        Box::pin(std::future::ready(axum::response::Response::new(axum::body::Body::from_stream(comments))))
    });
    let connection = Connection { timeout: Duration::from_secs(1), ..connection(Protocol::Anthropic, &server.url) };
    let error = HttpModel::new(connection).unwrap().complete(&request()).await.unwrap_err();
    assert_has(error.message, "timeout_seconds");
}

#[tokio::test]
async fn a_stream_of_empty_chunks_is_a_silence_too() {
    for (protocol, chunk) in [
        (Protocol::Chat, json!({"choices": [{"delta": {"role": "assistant", "content": ""}}]})),
        (Protocol::Responses, json!({"type": "keepalive"})),
        (Protocol::Anthropic, json!({"type": "message_delta", "delta": {}})),
    ] {
        let server = Server::start(move |_| {
            let chunks = futures::stream::repeat(Ok::<_, std::convert::Infallible>(format!("data: {chunk}\n\n")));
            Box::pin(std::future::ready(axum::response::Response::new(axum::body::Body::from_stream(chunks))))
        });
        let connection = Connection { timeout: Duration::from_millis(200), ..connection(protocol, &server.url) };
        assert_has(
            HttpModel::new(connection).unwrap().complete(&request()).await.unwrap_err().message,
            "timeout_seconds",
        );
    }
}

#[tokio::test]
async fn a_fault_of_one_request_is_no_outage_and_no_wrong_key() {
    let no_quota = "Quota exceeded for metric: requests, limit: 0, model: m\nPlease retry in 3s.";
    let inner = json!({"error": {"message": "The tool's schema is faulty."}}).to_string();
    for (status, error, says) in [
        (403, json!({"message": "Project does not have access to model m"}), "may use this model"),
        (403, json!({"message": "Flagged", "metadata": {"flagged_input": "my credit balance"}}), "Flagged"),
        (429, json!({"message": no_quota}), "no quota for this model"),
        (
            400,
            json!({"message": "Provider returned error", "metadata": {"raw": inner}}),
            "error: The tool's schema is faulty",
        ),
    ] {
        let error = failure_of(Protocol::Chat, status, &[], json!({"error": error}).to_string()).await;
        assert!(error.failure == Rejected && error.message.contains(says), "{error:?}");
    }
    for code in [json!(400), json!("403"), json!("misalignment_policy_violation"), json!("data_inspection_failed")] {
        let chunk = json!({"error": {"code": code, "message": "No."}});
        assert_eq!(reply_to(Protocol::Chat, vec![chunk]).await.unwrap_err().failure, Rejected);
    }
}

#[tokio::test]
async fn geminis_delay_is_read_from_the_body() {
    for error in
        [json!({"details": [{}, {"retryDelay": "12.5s"}]}), json!({"message": "limit: 10. Please retry in 12.5s."})]
    {
        let error = failure_of(Protocol::Chat, 429, &[], json!([{"error": error}]).to_string()).await;
        assert_eq!((error.failure, error.retry_after), (Busy, Some(Duration::from_millis(12_500))));
    }
}
