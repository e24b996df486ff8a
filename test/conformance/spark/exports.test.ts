import { test } from 'vitest';
import { expectExportsToWork } from '../recorder/exports';
import { icebergJar } from '../tools/python';

test('exported tests and analyses work under real dbt on Spark', () =>
  expectExportsToWork({ type: 'spark', icebergJar: icebergJar() }, ", file_format='iceberg'"));
