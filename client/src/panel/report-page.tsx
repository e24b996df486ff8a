import { render } from 'preact';
import type { Preview } from '../../../server/src/protocol/preview';
import { SharedReport } from './frame/shared-report';
import './styles/page-theme.css';
import './styles/index.css';

const preview: Preview = JSON.parse(document.getElementById('preview')?.textContent ?? '');
document.title = `${preview.report.model} · Highwater`;
render(<SharedReport preview={preview} />, document.getElementById('root') as HTMLElement);
