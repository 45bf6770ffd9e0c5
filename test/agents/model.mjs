// A model that plays back moves, in the streaming formats of four providers. A move is { text } or { tool, input }.
import { once } from 'node:events';
import http from 'node:http';
import { json } from 'node:stream/consumers';

function* anthropic({ text, tool, input }, id, { model }) {
  const usage = { input_tokens: 1, output_tokens: 1 };
  yield {
    type: 'message_start',
    message: { id, model, usage, type: 'message', role: 'assistant', content: [] },
  };
  const [block, delta] = tool
    ? [
        { type: 'tool_use', id, name: tool, input: {} },
        { type: 'input_json_delta', partial_json: JSON.stringify(input) },
      ]
    : [
        { type: 'text', text: '' },
        { type: 'text_delta', text },
      ];
  yield { type: 'content_block_start', index: 0, content_block: block };
  yield { type: 'content_block_delta', index: 0, delta };
  yield { type: 'content_block_stop', index: 0 };
  yield { type: 'message_delta', usage, delta: { stop_reason: tool ? 'tool_use' : 'end_turn' } };
  yield { type: 'message_stop' };
}

function* openAiResponses({ text, tool, input }, id) {
  const item = tool
    ? { type: 'function_call', call_id: id, name: tool, arguments: JSON.stringify(input) }
    : { type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] };
  yield { type: 'response.created', response: { id } };
  yield { type: 'response.output_item.done', item: { id, ...item } };
  yield { type: 'response.completed', response: { id } };
}

function* openAiChat({ text, tool, input }, id, { model }) {
  const chunk = (choice) => ({
    id,
    model,
    created: 0,
    object: 'chat.completion.chunk',
    choices: [{ index: 0, ...choice }],
  });
  const call = { index: 0, id, type: 'function', function: { name: tool, arguments: JSON.stringify(input) } };
  yield chunk({ delta: { role: 'assistant', ...(tool ? { tool_calls: [call] } : { content: text }) } });
  yield chunk({ delta: {}, finish_reason: tool ? 'tool_calls' : 'stop' });
  yield '[DONE]';
}

function* gemini({ text, tool, input }) {
  const part = tool ? { functionCall: { name: tool, args: input } } : { text };
  yield { candidates: [{ finishReason: 'STOP', content: { role: 'model', parts: [part] } }] };
}

const STREAMS = [
  [/\/messages(\?|$)/, anthropic],
  [/\/responses$/, openAiResponses],
  [/\/chat\/completions$/, openAiChat],
  [/:streamGenerateContent/, gemini],
];

/** Every other address is 404, so the same server is a registry that has no package. */
export async function startModel(moveFor) {
  const unanswered = [];
  let count = 0;
  const server = http.createServer(async (request, response) => {
    const [, stream] = STREAMS.find(([route]) => request.method === 'POST' && route.test(request.url)) ?? [];
    if (!stream) {
      unanswered.push({ url: request.url, agent: request.headers['user-agent'] });
      return response.writeHead(404, { 'content-type': 'application/json' }).end('{"error":"Not found"}');
    }
    const body = await json(request);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of stream(moveFor(body), `move_${++count}`, body)) {
      if (event.type) response.write(`event: ${event.type}\n`);
      response.write(`data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, unanswered };
}
