// Lance 13, through LanceDB for Node. Answers one JSON request per line; see Lance.java.
const readline = require('node:readline');
const lancedb = require('@lancedb/lancedb');
const arrow = require('apache-arrow');

const storageOptions = JSON.parse(process.argv[2]);
const DIMENSIONS = 8;
const handles = new Map();

const vector = (id) =>
  Array.from({ length: DIMENSIONS }, (_, d) => ((id * (2 * d + 3) * 7919) % 10007) / 10007);

function rows({ from, count, blobs }) {
  const fields = [
    new arrow.Field('id', new arrow.Int64(), false),
    new arrow.Field('label', new arrow.Utf8(), true),
    new arrow.Field('vector',
      new arrow.FixedSizeList(DIMENSIONS, new arrow.Field('item', new arrow.Float32(), true)), true),
  ];
  if (blobs) {
    fields.push(lancedb.blob('body', { inlineSizeThreshold: 10, dedicatedSizeThreshold: 1000 }));
  }
  const data = Array.from({ length: count }, (_, i) => from + i).map((id) => ({
    id: BigInt(id),
    label: `label${id % 7}`,
    vector: vector(id),
    ...(blobs ? { body: Buffer.alloc(id % 2 ? 2000 : 100, id % 251) } : {}),
  }));
  return lancedb.makeArrowTable(data, { schema: new arrow.Schema(fields) });
}

// A connection per request, so that no cache can answer for a file that is gone.
async function connect(uri, extra = {}) {
  const cut = uri.lastIndexOf('/');
  const db = await lancedb.connect(uri.slice(0, cut), { storageOptions: { ...storageOptions, ...extra } });
  return [db, uri.slice(cut + 1).replace(/\.lance$/, '')];
}

async function open({ uri, branch, version, handle }) {
  if (handles.has(handle)) return handles.get(handle);
  const [db, name] = await connect(uri);
  let table = await db.openTable(name);
  if (branch && branch !== 'main') table = await (await table.branches()).checkout(branch);
  if (version) await table.checkout(version);
  if (handle) handles.set(handle, table);
  return table;
}

const INDEXES = {
  BTREE: ['id', () => lancedb.Index.btree()],
  BITMAP: ['label', () => lancedb.Index.bitmap()],
  FULL_TEXT: ['label', () => lancedb.Index.fts()],
  FULL_TEXT_ICU: ['label', () => lancedb.Index.fts({ baseTokenizer: 'icu' })],
  FULL_TEXT_BLOCKS: ['label', () => lancedb.Index.fts({ blockSize: 256 })],
  IVF_PQ: ['vector', () => lancedb.Index.ivfPq({ numPartitions: 2, numSubVectors: 4 })],
  IVF_RQ: ['vector', () => lancedb.Index.ivfRq({ numPartitions: 2 })],
  IVF_FLAT: ['vector', () => lancedb.Index.ivfFlat({ numPartitions: 2 })],
  HNSW_SQ: ['vector', () => lancedb.Index.hnswSq({ numPartitions: 1 })],
};

const ids = (found) => found.map((row) => Number(row.id)).sort((a, b) => a - b);

async function read(table) {
  const found = await table.query().select(['id', 'label']).withRowId().toArray();
  const lines = found.map((row) => `${row.id} ${row.label}`);
  if ((await table.blobColumns()).length > 0) {
    const bodies = await table.fetchBlobs('body', found.map((row) => row._rowid));
    bodies.forEach((body, i) => { lines[i] += ` ${body.length}x${body[body.length - 1]}`; });
  }
  return lines.sort();
}

async function query(table) {
  const answers = [
    `range ${ids(await table.query().where('id >= 10 AND id < 300').select(['id']).toArray())}`,
    `label ${ids(await table.query().where("label = 'label3'").select(['id']).toArray())}`,
  ];
  for (let id = 1; id < 400; id += 37) {
    const near = table.vectorSearch(vector(id)).nprobes(2).refineFactor(50).limit(1);
    answers.push(`near ${id}: ${ids(await near.select(['id', '_distance']).toArray())}`);
  }
  if ((await table.listIndices()).some((index) => index.indexType === 'FTS')) {
    answers.push(`text ${ids(await table.search('label2', 'fts').select(['id', '_score']).limit(10000).toArray())}`);
  }
  return answers;
}

const onTable = {
  open: () => null,
  append: (table, r) => table.add(rows(r)),
  overwrite: (table, r) => table.add(rows(r), { mode: 'overwrite' }),
  delete: (table, r) => table.delete(r.where),
  update: (table, r) => table.update({ where: r.where, values: { label: 'updated' } }),
  index: (table, r) => table.createIndex(INDEXES[r.kind][0], { config: INDEXES[r.kind][1](), name: r.kind.toLowerCase() }),
  compact: (table) => table.optimize({ cleanupOlderThan: new Date(1000) }),
  cleanup: (table) => table.optimize({ cleanupOlderThan: new Date() }),
  restore: (table) => table.restore(),
  tag: async (table, r) => (await table.tags()).create(r.name, await table.version()),
  branch: async (table, r) => {
    await (await table.branches()).create(r.name, r.branch === 'main' ? undefined : r.branch, r.version);
  },
  clone: async (table, r) => {
    const [db, name] = await connect(r.target);
    await db.cloneTable(name, r.uri, { sourceTag: r.tag });
  },
  memwal: async (table, r) => {
    await table.setUnenforcedPrimaryKey('id');
    await table.setLsmWriteSpec({ specType: 'unsharded' });
    await table.mergeInsert('id').whenMatchedUpdateAll().whenNotMatchedInsertAll().execute(rows(r));
    await table.closeLsmWriters();
  },
  version: (table) => table.version(),
  count: async (table) => (await table.query().select(['id']).toArray()).length,
  read,
  query,
};

async function answer(request) {
  if (request.op !== 'create') return onTable[request.op](await open(request), request);
  const [db, name] = await connect(request.uri, {
    new_table_enable_v2_manifest_paths: String(!request.oldNames),
    new_table_enable_stable_row_ids: String(Boolean(request.stableRowIds)),
  });
  await db.createTable(name, rows(request));
  return null;
}

(async () => {
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const reply = await answer(JSON.parse(line)).then((value) => ({ value }), (e) => ({ error: String(e) }));
    console.log(JSON.stringify(reply));
  }
})();
