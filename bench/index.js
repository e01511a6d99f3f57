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

console.log(`Node ${process.version}, ${availableParallelism()} cores, ${machine()}`);
for (const name of positionals.length > 0 ? positionals : workloads) {
  const { default: workload } = await import(`./workloads/${name}.js`);
  await workload({ peers: !values['no-peers'], rows: values.row });
}
