// The demo's writer and reader: ordinary LanceDB code that knows nothing of Squire.
const fs = require('node:fs');
const { setTimeout: sleep } = require('node:timers/promises');
const lancedb = require('@lancedb/lancedb');

const ROWS_PER_COMMIT = 20;
const connect = () => lancedb.connect('s3://lake/db');

const batch = (commit) =>
  Array.from({ length: ROWS_PER_COMMIT }, (_, i) => ({
    id: commit * ROWS_PER_COMMIT + i,
    text: `Document ${i} of crawl ${commit}`,
    vector: Array.from({ length: 64 }, Math.random),
  }));

const commands = {
  // Makes the table in many small commits.
  async write(commits) {
    const table = await (await connect()).createTable('docs', batch(0));
    for (let commit = 1; commit < Number(commits); commit++) await table.add(batch(commit));
  },

  // Scans one version. It dawdles half way until the file exists, and afterwards stays alive.
  async scan(version, resumeFile) {
    const table = await (await connect()).openTable('docs');
    await table.checkout(Number(version));
    const total = await table.countRows();
    const pageSize = Math.ceil(total / 4);
    let read = 0;
    for (let offset = 0; offset < total; offset += pageSize) {
      while (offset >= total / 2 && !fs.existsSync(resumeFile)) await sleep(100);
      read += (await table.query().offset(offset).limit(pageSize).toArray()).length;
      console.log(`read ${read} of ${total} rows of version ${version}`);
    }
    console.log(read === total ? 'the scan returned every row' : 'the scan lost rows');
    setInterval(() => {}, 60_000);
  },
};

const [command, ...args] = process.argv.slice(2);
commands[command](...args).catch((error) => {
  console.log(`the ${command} failed: ${error.message}`);
  process.exit(1);
});
