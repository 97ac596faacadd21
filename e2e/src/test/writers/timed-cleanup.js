// Lance 13's own cleanup, for the benchmark. Prints how many seconds it took.
// Usage: node timed-cleanup.js STORAGE_OPTIONS_JSON URI BEFORE_EPOCH_MILLIS
const lancedb = require('@lancedb/lancedb');

const [options, uri, before] = process.argv.slice(2);
const [, directory, name] = uri.match(/^(.*)\/([^/]+)\.lance$/);

(async () => {
  const start = performance.now();
  const db = await lancedb.connect(directory, { storageOptions: JSON.parse(options) });
  const table = await db.openTable(name);
  await table.optimize({ cleanupOlderThan: new Date(Number(before)) });
  console.log((performance.now() - start) / 1000);
})();
