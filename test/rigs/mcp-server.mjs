// An MCP server on stdio with two tools: `look_up` just answers, and `deploy` first asks the user to fill in a form.
// Plain JavaScript, because the agent starts it with bare Node.
import { createInterface } from 'node:readline'

const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }))
const text = (words) => ({ content: [{ type: 'text', text: words }] })
const takes = (name) => ({ type: 'object', properties: { [name]: { type: 'string' } } })

const form = {
  message: 'Where should it go?',
  requestedSchema: {
    type: 'object',
    properties: { region: { type: 'string', title: 'Region', enum: ['eu', 'us'] } },
    required: ['region'],
  },
}

const waitingForms = new Map()

function elicit() {
  const id = `form-${waitingForms.size}`
  send({ id, method: 'elicitation/create', params: form })
  return new Promise((resolve) => waitingForms.set(id, resolve))
}

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'shop', version: '1.0.0' },
  }),
  ping: () => ({}),
  'tools/list': () => ({
    tools: [
      { name: 'look_up', description: 'Look up an order', inputSchema: takes('order') },
      { name: 'deploy', description: 'Deploy a service', inputSchema: takes('service') },
    ],
  }),
  'tools/call': async ({ name, arguments: input }) =>
    text(name === 'deploy' ? `The form said ${JSON.stringify(await elicit())}` : `Order ${input.order} has shipped`),
}

createInterface({ input: process.stdin }).on('line', async (line) => {
  const { id, method, params, result, error } = JSON.parse(line)
  if (id === undefined) return
  if (!method) waitingForms.get(id)?.(result ?? error)
  else if (Object.hasOwn(methods, method)) send({ id, result: await methods[method](params) })
  else send({ id, error: { code: -32601, message: `No method ${method}` } })
})
