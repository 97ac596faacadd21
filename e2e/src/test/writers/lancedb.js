// Lance 13, through LanceDB for Node. Answers one JSON request per line; see Lance.java.
const crypto = require('node:crypto');
const readline = require('node:readline');
const lancedb = require('@lancedb/lancedb');
const arrow = require('apache-arrow');

const storageOptions = JSON.parse(process.argv[2]);
const DIMENSIONS = 8;
const handles = new Map();

const vector = (id) =>
  Array.from({ length: DIMENSIONS }, (_, d) => ((id * (2 * d + 3) * 7919) % 10007) / 10007);

function unitVector(id) {
  const raw = [...crypto.createHash('sha256').update(String(id)).digest()].map((byte) => byte - 127.5);
  return raw.map((x) => x / Math.hypot(...raw));
}

// Releases of Lance differ over the stems of these.
const HARD_WORDS = ['added', 'internal', 'organization', 'university'];

const field = (name, type, metadata) => new arrow.Field(name, type, true, metadata);
const blobValue = (id) => (id % 5 === 3 ? null : Buffer.alloc(id % 5 === 4 ? 0 : id % 2 ? 2000 : 100, id % 251));

// Columns that a request can ask for by name, each with its values.
const EXTRA_COLUMNS = {
  blobs: [() => lancedb.blob('body', { inlineSizeThreshold: 10, dedicatedSizeThreshold: 1000 }), blobValue],
  oldBlobs: [() => field('body', new arrow.LargeBinary(), new Map([['lance-encoding:blob', 'true']])), blobValue],
  tags: [() => field('tags', new arrow.List(field('item', new arrow.Utf8()))), (id) => [`a${id % 3}`, `b${id % 5}`]],
  text: [() => field('text', new arrow.Utf8()), (id) => `word${id % 11} and word${id % 13} in row${id}`],
  words: [() => field('words', new arrow.Utf8()), (id) => (id < 400 ? `plain text${id % 9}` : HARD_WORDS[id % 4])],
  unit: [() => field('unit', new arrow.FixedSizeList(32, field('item', new arrow.Float32()))), unitVector],
  // Row N is N days younger than the first of January 2020.
  seen: [() => field('seen', new arrow.TimestampMillisecond('UTC')), (id) => Date.UTC(2020, 0, 1 + id)],
  // Every tenth row is from the future.
  created: [() => field('created', new arrow.TimestampMillisecond('UTC')), (id) => Date.UTC(id % 10 ? 2020 : 2200, 0, 1)],
  wide: [() => field('wide', new arrow.Binary()), () => crypto.randomBytes(1 << 20)],
};

function rows(request) {
  const extras = Object.keys(EXTRA_COLUMNS).filter((name) => request[name])
    .map((name) => [EXTRA_COLUMNS[name][0](), EXTRA_COLUMNS[name][1]]);
  const fields = [
    new arrow.Field('id', new arrow.Int64(), false),
    field('label', new arrow.Utf8()),
    field('vector', new arrow.FixedSizeList(DIMENSIONS, field('item', new arrow.Float32()))),
    ...extras.map(([column]) => column),
  ];
  const data = Array.from({ length: request.count }, (_, i) => request.from + i + (request.valuesAhead ?? 0)).map((id) => ({
    id: BigInt(id - (request.valuesAhead ?? 0)),
    label: `label${id % 7}`,
    vector: vector(id),
    ...Object.fromEntries(extras.map(([column, value]) => [column.name, value(id)])),
  }));
  return lancedb.makeArrowTable(data, { schema: new arrow.Schema(fields) });
}

const TIME_TYPES = {
  s: new arrow.TimestampSecond(),
  ms: new arrow.TimestampMillisecond('UTC'),
  us: new arrow.TimestampMicrosecond('Asia/Tokyo'),
  ns: new arrow.TimestampNanosecond('America/Los_Angeles'),
  date32: new arrow.DateDay(),
  date64: new arrow.DateMillisecond(),
};

// One row for each of `times`, in milliseconds or null, in every column of `columns` (name to type).
function timeRows({ columns, times }) {
  const column = (type) => arrow.vectorFromArray(
    times.map((time) => (time !== null && type.startsWith('date') ? new Date(time) : time)), TIME_TYPES[type]);
  return new arrow.Table({
    id: arrow.vectorFromArray(times.map((_, id) => BigInt(id)), new arrow.Int64()),
    label: arrow.vectorFromArray(times.map((_, id) => `label${id % 7}`), new arrow.Utf8()),
    ...Object.fromEntries(Object.entries(columns).map(([name, type]) => [name, column(type)])),
  });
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
  GERMAN: ['label', () => lancedb.Index.fts({ language: 'German' })],
  FULL_TEXT_ICU: ['label', () => lancedb.Index.fts({ baseTokenizer: 'icu' })],
  FULL_TEXT_BLOCKS: ['label', () => lancedb.Index.fts({ blockSize: 256 })],
  PHRASES: ['text', () => lancedb.Index.fts({ withPosition: true, removeStopWords: false })],
  NGRAMS: ['text', () => lancedb.Index.fts({ baseTokenizer: 'ngram', ngramMinLength: 5, ngramMaxLength: 6 })],
  FM: ['text', () => lancedb.Index.fm()],
  LABEL_LIST: ['tags', () => lancedb.Index.labelList()],
  HNSW_PQ: ['vector', () => lancedb.Index.hnswPq({ numPartitions: 1, numSubVectors: 4 })],
  IVF_PQ: ['vector', () => lancedb.Index.ivfPq({ numPartitions: 2, numSubVectors: 4 })],
  IVF_RQ: ['vector', () => lancedb.Index.ivfRq({ numPartitions: 2 })],
  IVF_FLAT: ['vector', () => lancedb.Index.ivfFlat({ numPartitions: 2 })],
  WORDS: ['words', () => lancedb.Index.fts()],
  TAG_WORDS: ['tags', () => lancedb.Index.fts()],
  HNSW_SQ_DOT: ['unit', () => lancedb.Index.hnswSq({ numPartitions: 1, distanceType: 'dot' })],
  HNSW_SQ: ['vector', () => lancedb.Index.hnswSq({ numPartitions: 1 })],
};

const ids = (found) => found.map((row) => Number(row.id)).sort((a, b) => a - b);

async function read(table) {
  const found = await table.query().select(['id', 'label']).withRowId().toArray();
  const lines = found.map((row) => `${row.id} ${row.label}`);
  if ((await table.blobColumns()).length > 0) {
    const bodies = await table.fetchBlobs('body', found.map((row) => row._rowid));
    bodies.forEach((body, i) => { lines[i] += body ? ` ${body.length}x${body[body.length - 1]}` : ' null'; });
  }
  return lines.sort();
}

async function query(table) {
  const where = async (filter) => `${filter}: ${ids(await table.query().where(filter).select(['id']).toArray())}`;
  const columns = (await table.schema()).fields.map((column) => column.name);
  const answers = [await where('id >= 10 AND id < 300'), await where('id >= 450'), await where("label = 'label3'")];
  if (columns.includes('tags')) answers.push(await where("array_has_any(tags, ['b2'])"));
  if (columns.includes('text')) answers.push(await where("contains(text, 'd3 in')"));
  for (let id = 1; id < 700; id += id < 370 ? 37 : 111) {
    const near = table.vectorSearch(vector(id)).nprobes(2).refineFactor(50).limit(1);
    answers.push(`near ${id}: ${ids(await near.select(['id', '_distance']).toArray())}`);
  }
  for (const index of (await table.listIndices()).filter((found) => found.indexType === 'FTS')) {
    const words = index.name === 'phrases' ? new lancedb.PhraseQuery('word2 and word5', 'text')
      : new lancedb.MatchQuery(index.columns[0] === 'text' ? 'word2' : 'label2', index.columns[0]);
    const found = await table.query().fullTextSearch(words).select(['id', '_score']).limit(10000).toArray();
    answers.push(`${index.name} ${ids(found)}`);
  }
  return answers.sort();
}

// The answers that show each Damage of DamagedIndexesIT.java.
async function searches(table) {
  const columns = (await table.schema()).fields.map((column) => column.name);
  const matches = async (text, column) => ids(await table.query().select(['id', '_score']).limit(1000)
    .fullTextSearch(new lancedb.MatchQuery(text, column, { operator: lancedb.Operator.And })).toArray());
  const nearest = async (search) => ids(await search.select(['id', '_distance']).toArray());
  if (columns.includes('words')) return Promise.all(HARD_WORDS.map((word) => matches(word, 'words')));
  if (columns.includes('tags')) return Promise.all(['a1', 'a1 b0'].map((text) => matches(text, 'tags')));
  if (columns.includes('unit')) {
    let found = 0;
    for (let id = 0; id < 20; id++) {
      const search = () => table.vectorSearch(unitVector(id)).column('unit').distanceType('dot').limit(10);
      const exact = await nearest(search().bypassVectorIndex());
      found += (await nearest(search())).filter((row) => exact.includes(row)).length;
    }
    return [found / 200 > 0.8];
  }
  return [
    ids(await table.query().where("label = 'label3'").select(['id']).toArray()),
    await nearest(table.vectorSearch(vector(3)).nprobes(2).limit(1)),
  ];
}

// The median of five, in milliseconds, each on a table that is opened afresh.
async function timings(_, request) {
  const steps = {
    open: () => null,
    scan: (table) => table.query().select(['id', 'label']).toArrow(),
    search: (table) => table.vectorSearch(vector(1)).limit(10).select(['id', '_distance']).toArrow(),
  };
  const medians = {};
  for (const [name, step] of Object.entries(steps)) {
    const times = [];
    for (let i = 0; i < 5; i++) {
      const before = performance.now();
      const table = await open(request);
      const opened = performance.now();
      await step(table);
      times.push(name === 'open' ? opened - before : performance.now() - opened);
    }
    medians[name] = Math.round(times.sort((a, b) => a - b)[2]);
  }
  return medians;
}

async function unindexed(table) {
  const indexes = await table.listIndices();
  return Object.fromEntries(await Promise.all(
    indexes.map(async ({ name }) => [name, (await table.indexStats(name)).numUnindexedRows])));
}

const onTable = {
  open: () => null,
  append: (table, r) => table.add(rows(r)),
  overwrite: (table, r) => table.add(rows(r), { mode: 'overwrite' }),
  delete: (table, r) => table.delete(r.where),
  update: (table, r) => table.update({ where: r.where, values: { label: 'updated' } }),
  // With valuesAhead N, each row gets the values of the row N further on.
  upsert: (table, r) => table.mergeInsert('id').whenMatchedUpdateAll().execute(rows(r)),
  // With only some of the columns, Lance rewrites those in place.
  relabel: (table, r) => table.mergeInsert('id').whenMatchedUpdateAll().execute(rows(r).select(['id', r.column ?? 'label'])),
  dropIndex: (table, r) => table.dropIndex(r.name),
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
  where: async (table, r) => ids(await table.query().where(r.where).select(['id']).toArray()),
  nearest: async (table, r) => ids(await table.vectorSearch(vector(r.id)).nprobes(100).limit(1).select(['id', '_distance']).toArray()),
  searches,
  unindexed,
  timings,
};

// Requests about a table's place in its database, which need not open it.
const onDatabase = {
  drop: (db, name) => db.dropTable(name),
  listed: async (db, name) => (await db.tableNames()).includes(name),
};

async function answer(request) {
  if (request.op in onDatabase) return onDatabase[request.op](...await connect(request.uri));
  if (request.op !== 'create') return onTable[request.op](await open(request), request);
  const [db, name] = await connect(request.uri, {
    new_table_enable_v2_manifest_paths: String(!request.oldNames),
    new_table_enable_stable_row_ids: String(Boolean(request.stableRowIds)),
    ...(request.fileFormat ? { new_table_data_storage_version: request.fileFormat } : {}),
  });
  await db.createTable(name, request.times ? timeRows(request) : rows(request));
  return null;
}

(async () => {
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const reply = await answer(JSON.parse(line)).then((value) => ({ value }), (e) => ({ error: String(e) }));
    console.log(JSON.stringify(reply));
  }
})();
