import { version } from '../../../../package.json';
import type { CheckReport } from '../../protocol/diagnostics';
import type { SourceLink } from '../../protocol/positions';
import type { RuleSummaries } from '../analysis/analysis-service';
import type { DisplayPath } from './terminal';

export function sarifLog({ diagnostics }: CheckReport, summaries: RuleSummaries, displayPath: DisplayPath): object {
  const physicalLocation = ({ path, range: { start, end } }: SourceLink): object => ({
    artifactLocation: { uri: displayPath(path).split('/').map(encodeURIComponent).join('/') },
    region: {
      startLine: start.line + 1,
      startColumn: start.character + 1,
      endLine: end.line + 1,
      endColumn: end.character + 1,
    },
  });
  const rules = [...new Set(diagnostics.map(({ rule }) => rule))].map((id) => {
    const docs = summaries.get(id);
    return { id, ...(docs && { shortDescription: { text: docs.what }, help: { text: docs.why, markdown: docs.why } }) };
  });
  const results = diagnostics.map((diagnostic) => ({
    ruleId: diagnostic.rule,
    level: diagnostic.severity === 'hint' ? 'note' : diagnostic.severity,
    message: { text: diagnostic.message },
    locations: [{ physicalLocation: physicalLocation(diagnostic) }],
    relatedLocations: diagnostic.related.map((other, id) => ({
      id,
      physicalLocation: physicalLocation(other),
      message: { text: other.message },
    })),
  }));
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [{ tool: { driver: { name: 'Highwater', version, rules } }, columnKind: 'utf16CodeUnits', results }],
  };
}
