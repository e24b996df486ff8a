import { onTestFinished, test } from 'vitest';
import { expectExportsToWork } from '../recorder/exports';
import { startPostgres } from '../tools/postgres';

test('exported tests and analyses work under real dbt on PostgreSQL', async () => {
  const { connection, stop } = await startPostgres();
  onTestFinished(stop);
  await expectExportsToWork({ type: 'postgres', connection });
});
