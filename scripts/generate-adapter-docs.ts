import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { adapterPage } from './adapter-page';

writeFileSync(join(__dirname, '../docs/adapters.md'), adapterPage());
