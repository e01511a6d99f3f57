// npm run bench -- [WORKLOAD...] [--no-peers] [--row NAME]...
import { readdirSync } from 'node:fs';
import { availableParallelism, machine } from 'node:os';
import { parseArgs } from 'node:util';

const { values, positionals } = parseArgs({
  options: { 'no-peers': { type: 'boolean' }, row: { type: 'string', multiple: true } },
  allowPositionals: true,
});
const workloads = readdirSync(new URL('workloads', import.meta.url)).map((file) => file.replace('.js', ''));
const unknown = positionals.find((name) => !workloads.includes(name));
if (unknown) throw new Error(`there is no workload "${unknown}"; choose from ${workloads.join(', ')}`);

// With this set, every new Node process first parses those certificates. No workload uses a network.
delete process.env.NODE_EXTRA_CA_CERTS;

console.log(`Node ${process.version}, ${availableParallelism()} cores, ${machine()}`);
for (const name of positionals.length > 0 ? positionals : workloads) {
  const { default: workload } = await import(`./workloads/${name}.js`);
  await workload({ peers: !values['no-peers'], rows: values.row });
}
