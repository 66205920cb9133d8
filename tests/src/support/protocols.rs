//! A reasoning model that plays the standard task in whichever protocol it is asked in.

use guildhall::model::{Completion, ToolCall};
use serde_json::{Value, json};

use super::server::{Answer, chunks, raw};

/// The role is told by its prompt.
pub fn standard_reply(request: &Value) -> Completion {
    let seen = request.to_string();
    let role = ["Planner", "Executor", "Writer", "Reviewer"]
        .into_iter()
        .find(|role| seen.contains(&format!("You are the {role}")));
    let has_result =
        [r#""role":"tool""#, r#""tool_result""#, "function_call_output"].iter().any(|mark| seen.contains(mark));
    guildhall_bench::answer(&role.unwrap().to_lowercase(), has_result, |text| seen.contains(text))
}

pub fn standard(request: &Value) -> Answer {
    match request["path"].as_str().unwrap().rsplit('/').next().unwrap() {
        "show" => {
            let info = json!({"general.architecture": "any", "any.context_length": 131_072});
            raw(200, &[("content-type", "application/json")], &json!({"model_info": info}).to_string())
        }
        "chat" => in_ollama(&standard_reply(request), 500),
        "responses" => in_responses(&standard_reply(request)),
        "messages" => in_anthropic(&standard_reply(request)),
        _ => in_chat(&standard_reply(request), request["path"].as_str().unwrap()),
    }
}

fn arguments(call: &ToolCall) -> Value {
    serde_json::from_str(&call.arguments).unwrap()
}

pub fn in_ollama(reply: &Completion, input_tokens: u64) -> Answer {
    let call = |call: &ToolCall| json!({"function": {"name": call.name, "arguments": arguments(call)}});
    let calls: Value = reply.tool_calls.iter().map(call).collect();
    let lines = [
        json!({"message": {"role": "assistant", "content": "", "thinking": "Hm."}, "done": false}),
        json!({"message": {"role": "assistant", "content": reply.text, "tool_calls": calls}, "done": false}),
        json!({"done": true, "done_reason": "stop", "prompt_eval_count": input_tokens, "eval_count": 100}),
    ];
    raw(200, &[("content-type", "application/x-ndjson")], &lines.map(|line| format!("{line}\n")).concat())
}

fn in_responses(reply: &Completion) -> Answer {
    let mut output = vec![json!({"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "c2VhbGVk"})];
    output.extend(reply.tool_calls.iter().map(
        |call| json!({"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}),
    ));
    if !reply.text.is_empty() {
        output.push(json!({"type": "message", "content": [{"type": "output_text", "text": reply.text}]}));
    }
    let usage = json!({"input_tokens": 500, "output_tokens": 100, "output_tokens_details": {"reasoning_tokens": 61}});
    let response = json!({"status": "completed", "model": "the-snapshot", "output": output, "usage": usage});
    chunks(&[json!({"type": "response.completed", "response": response})])
}

fn in_anthropic(reply: &Completion) -> Answer {
    let mut content = vec![json!({"type": "thinking", "thinking": "", "signature": "c2ln"})];
    content.push(json!({"type": "text", "text": reply.text}));
    content.extend(
        reply
            .tool_calls
            .iter()
            .map(|call| json!({"type": "tool_use", "id": call.id, "name": call.name, "input": arguments(call)})),
    );
    let usage = json!({"input_tokens": 500, "output_tokens": 100});
    chunks(&[json!({"type": "message", "content": content, "stop_reason": "end_turn", "usage": usage})])
}

/// The provider, which `path` names, decides the form of the reasoning.
fn in_chat(reply: &Completion, path: &str) -> Answer {
    let reasoning = match path.split('/').nth(1).unwrap() {
        "openrouter" => json!({"reasoning_details": [{"type": "reasoning.encrypted", "data": "c2ln", "index": 0}]}),
        "groq" | "vllm" => json!({"reasoning": "Hm."}),
        "mistral" => json!({"content": [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}]}),
        "deepseek" | "qwen" | "kimi" | "zai" => json!({"reasoning_content": "Hm."}),
        _ => json!({}),
    };
    let call = |call: &ToolCall| json!({"id": call.id, "function": {"name": call.name, "arguments": call.arguments}});
    let said = json!({"content": reply.text, "tool_calls": reply.tool_calls.iter().map(call).collect::<Value>()});
    chunks(&[
        json!({"choices": [{"delta": reasoning}]}),
        json!({"choices": [{"delta": said, "finish_reason": "stop"}], "usage": {"prompt_tokens": 500, "completion_tokens": 100}}),
    ])
}
