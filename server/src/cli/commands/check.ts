import { checkProject, reportOf } from '../../core/rules/check';
import { applySafeFixes } from '../../core/rules/fix-all';
import { Workspace } from '../../core/workspace/workspace';
import { startSqlParser } from '../../host/start-sql-parser';
import { tuneForAnalysis } from '../../host/tune-for-analysis';
import { ExitCode } from '../exit-code';
import { diagnosticsText } from '../output/diagnostics-text';
import { githubAnnotations } from '../output/github';
import { sarifLog } from '../output/sarif';
import { print, printJson, warn } from '../output/terminal';
import { Project, type ProjectFlags } from '../project';
import { saveFiles } from '../save-files';

export async function check(selectors: string[], flags: ProjectFlags & { fix?: boolean }): Promise<ExitCode> {
  const project = new Project(flags);
  tuneForAnalysis();
  const parserReady = startSqlParser();
  const workspace = new Workspace(project.load());
  await parserReady;
  const selected = () =>
    selectors.length > 0
      ? project.select(workspace.compiler, selectors).filter((node) => node.kind === 'model')
      : undefined;

  if (flags.fix) {
    const { changed, applied } = applySafeFixes(workspace, selected());
    saveFiles(project, changed);
    for (const { model, rule, title } of applied) warn(`fixed ${rule} in ${model}: ${title}`);
  }

  const report = reportOf(checkProject(workspace.compiler, selected()));
  if (flags.format === 'json') printJson(report);
  else if (flags.format === 'sarif') printJson(sarifLog(report, project.displayPath));
  else if (flags.format === 'github') githubAnnotations(report, project.displayPath).forEach(print);
  else print(diagnosticsText(report, project.displayPath));
  return report.diagnostics.some(({ severity }) => severity !== 'hint') ? ExitCode.failed : ExitCode.fine;
}
