import type { CheckReport } from '../../protocol/diagnostics';
import type { DisplayPath } from './terminal';

/** Workflow commands, which GitHub Actions shows as annotations on a pull request. */
export function githubAnnotations({ diagnostics }: CheckReport, displayPath: DisplayPath): string[] {
  return diagnostics.map(({ path, range: { start, end }, rule, severity, message }) => {
    const properties = Object.entries({
      file: displayPath(path),
      line: start.line + 1,
      col: start.character + 1,
      endLine: end.line + 1,
      endColumn: end.character + 1,
      title: `highwater ${rule}`,
    }).map(([name, value]) => `${name}=${String(value).replace(/[%\r\n:,]/g, encodeURIComponent)}`);
    const command = severity === 'hint' ? 'notice' : severity;
    return `::${command} ${properties.join(',')}::${message.replace(/[%\r\n]/g, encodeURIComponent)}`;
  });
}
