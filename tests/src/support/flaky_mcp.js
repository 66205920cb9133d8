// An MCP server that misbehaves on request. It notes each start and each call in the file `calls`.
const fs = require("node:fs");

const reads = { readOnlyHint: true };
const tools = [
  { name: "read", annotations: reads },
  { name: "act" },
  { name: "a.b", annotations: reads },
  { name: "a_b", annotations: reads },
  { name: "a/b", annotations: reads },
  { name: "long".repeat(30), annotations: reads },
  ...(fs.existsSync("newer") ? [{ name: "added", annotations: reads }] : []),
].map((tool) => ({ description: `Knows ${process.env.API_KEY}.`, inputSchema: { type: "object" }, ...tool }));

const note = (line) => fs.appendFileSync("calls", `${line}\n`);
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const text = (text) => ({ content: [{ type: "text", text }] });

function call(id, name, how) {
  note(`${name} ${how}`);
  if (how === "die") {
    fs.writeSync(2, `out of cheese, with the key ${process.env.API_KEY}\n`);
    process.exit(7);
  }
  while (how === "hang") Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
  if (how === "refuse") return send({ id, error: { code: -32602, message: "not like that" } });
  if (how === "structure") return send({ id, result: { content: [], structuredContent: { n: 1 } } });
  if (how === "summary") return send({ id, result: { ...text("One record."), structuredContent: { left: 417 } } });
  if (how === "twice") return send({ id, result: { ...text('{ "left": 417 }'), structuredContent: { left: 417 } } });
  send({ id, result: text(how === "flood" ? "x".repeat(17 << 20) : `${name} answers`) });
}

note("start");
console.error("chatter on stderr");
console.log("a banner that is not JSON");
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (method === "initialize") {
    const serverInfo = { name: "flaky", version: "1" };
    send({ id, result: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo } });
  } else if (method === "tools/list") {
    send({ id, result: params?.cursor ? { tools: tools.slice(2) } : { tools: tools.slice(0, 2), nextCursor: "2" } });
  } else if (method === "tools/call") {
    call(id, params.name, params.arguments.how ?? "well");
  } else if (id !== undefined) {
    send({ id, error: { code: -32601, message: "no such method" } });
  }
});
