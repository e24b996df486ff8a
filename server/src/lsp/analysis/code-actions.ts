import { type CodeAction, CodeActionKind, type Range } from 'vscode-languageserver-types';
import { modelIn } from '../../core/ide/model-at';
import { checkModel } from '../../core/rules/check';
import { makeIncremental } from '../../core/rules/fixes/make-incremental';
import { suppressionFix } from '../../core/rules/suppression';
import { MAKE_INCREMENTAL_KIND } from '../../protocol/editor';
import type { ProjectFile } from './projects';
import { lspDiagnostic, lspEdit } from './to-lsp';

export function codeActions(file: ProjectFile, range: Range): CodeAction[] {
  return [...quickFixes(file, range), ...refactorings(file)];
}

function quickFixes({ project, problems, path }: ProjectFile, range: Range): CodeAction[] {
  const { compiler } = project;
  const asked = project.linesOf(path).spanOf(range);
  const reported = problems
    .unitsOf(path)
    .map((unit) => compiler.node(unit))
    .flatMap((node) => (node?.kind === 'model' ? checkModel(compiler, node).problems : []))
    .filter(
      ({ location }) => location.path === path && location.span.start <= asked.end && asked.start <= location.span.end,
    );

  const offers = [
    ...reported.flatMap((problem) => problem.fixes().map((fix, index) => ({ problem, fix, isPreferred: index === 0 }))),
    ...reported.map((problem) => ({ problem, fix: suppressionFix(compiler, problem), isPreferred: false })),
  ];
  return offers.flatMap(({ problem, fix, isPreferred }) => {
    const diagnostics = [lspDiagnostic(project, problem.diagnostic)];
    return fix
      ? [
          {
            title: fix.title,
            kind: CodeActionKind.QuickFix,
            diagnostics,
            isPreferred,
            edit: lspEdit(project, fix.edits),
          },
        ]
      : [];
  });
}

function refactorings({ project, path }: ProjectFile): CodeAction[] {
  const model = modelIn(project.compiler, path);
  const fix = model && makeIncremental(project.compiler, model);
  return fix ? [{ title: fix.title, kind: MAKE_INCREMENTAL_KIND, edit: lspEdit(project, fix.edits) }] : [];
}
