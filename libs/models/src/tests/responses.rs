use crate::Failure;

use super::*;

fn ending(status: &str, rest: Value) -> Value {
    let mut event = json!({"type": format!("response.{status}"), "response": rest});
    event["response"]["status"] = status.into();
    event
}

#[tokio::test]
async fn encrypted_reasoning_goes_back_unchanged_and_to_no_other_protocol() {
    let reasoning = json!({"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "c2VhbGVk"});
    let call = json!({"type": "function_call", "id": "fc_1", "call_id": "a", "name": "read_file", "arguments": "{}"});
    let usage = json!({"input_tokens": 90, "output_tokens": 9, "input_tokens_details": {"cached_tokens": 60}});
    let server = streaming(vec![ending("completed", json!({"output": [reasoning, call], "usage": usage}))]);
    let model = client(Protocol::Responses, &server);

    let reply = model.complete(&request()).await.unwrap();
    model.complete(&after(&reply.completion)).await.unwrap();

    assert_eq!((calls(&reply), reply.usage, reply.cache), (vec![("a", "read_file", "{}")], Some((90, 9)), (60, 0)));
    let sent = &server.requests()[1];
    let result = json!({"type": "function_call_output", "call_id": "a", "output": "Result."});
    assert_eq!(sent["input"].as_array().unwrap()[2..], [reasoning, call, result]);
    assert_eq!((&sent["path"], &sent["store"]), (&json!("/v1/responses"), &json!(false)));
    assert_eq!(
        (&sent["include"], &sent["tools"][0]["strict"]),
        (&json!(["reasoning.encrypted_content"]), &json!(false))
    );
    for other in [Protocol::Chat, Protocol::Anthropic] {
        let _ = client(other, &server).complete(&after(&reply.completion)).await;
        assert_lacks(server.requests().pop().unwrap().to_string(), "c2VhbGVk");
    }
}

#[tokio::test]
async fn each_way_of_ending_is_told_apart() {
    let item = json!({"type": "message", "content": [{"type": "output_text", "text": "Half"}]});
    let done = json!({"type": "response.output_item.done", "item": item});
    let incomplete = |reason| ending("incomplete", json!({"incomplete_details": {"reason": reason}}));
    for (last, outcome) in [
        (ending("completed", json!({"output": []})), Ok(false)),
        (incomplete("max_output_tokens"), Ok(true)),
        (incomplete("content_filter"), Err(Failure::Rejected)),
        (ending("failed", json!({"error": {"code": "server_error", "message": "Oops"}})), Err(Failure::Interrupted)),
        (json!({"type": "error", "code": "context_length_exceeded", "message": "Too long"}), Err(Failure::Overflow)),
        (json!({"type": "error", "error": {"type": "insufficient_quota", "message": "Pay"}}), Err(Failure::Refused)),
        (ending("failed", json!({"error": {"code": "invalid_prompt", "message": "Flagged"}})), Err(Failure::Rejected)),
        (json!({"type": "error", "code": "rate_limit_exceeded", "message": "Slow down"}), Err(Failure::Busy)),
    ] {
        let reply = reply_to(Protocol::Responses, vec![done.clone(), last]).await;
        let reply = reply.map(|reply| (reply.completion.text, reply.completion.truncated));
        assert_eq!(reply.map_err(|error| error.failure), outcome.map(|is_cut| ("Half".into(), is_cut)));
    }
}

#[tokio::test]
async fn commentary_is_no_part_of_the_answer() {
    let said =
        |phase, text| json!({"type": "message", "phase": phase, "content": [{"type": "output_text", "text": text}]});
    let output = [said("commentary", "Let me see. "), said("final_answer", "Paris.")];

    let reply = reply_to(Protocol::Responses, vec![ending("completed", json!({"output": output}))]).await;

    assert_eq!(&*reply.unwrap().completion.text, "Paris.");
}

#[tokio::test]
async fn only_a_closed_schema_is_strict() {
    let server = streaming(vec![ending("completed", json!({}))]);
    let closed = json!({"type": "object", "properties": {"a": {}}, "required": ["a"], "additionalProperties": false});
    let mut open_inside = closed.clone();
    open_inside["properties"]["a"] = json!({"type": "array", "items": {"type": "object"}});

    for (schema, strict) in [(closed, true), (open_inside, false)] {
        client(Protocol::Responses, &server).complete(&with_schema(schema.clone())).await.unwrap();
        let format = json!({"name": "reply", "strict": strict, "schema": schema, "type": "json_schema"});
        assert_eq!(server.requests().pop().unwrap()["text"]["format"], format);
    }
}
