import type * as vscode from 'vscode';
import type { DraftBackup } from '../../../../server/src/protocol/panel';

/** One project's unsaved scenario edits, in the editor's own storage, so that they outlast the panel and the window. */
export class DraftBackups {
  private readonly key: string;

  constructor(
    private readonly storage: vscode.Memento,
    projectRoot: vscode.Uri,
  ) {
    this.key = `drafts ${projectRoot.toString()}`;
  }

  /** The most recently edited comes last. */
  contents(): string[] {
    return this.stored().flatMap(({ content }) => content ?? []);
  }

  async set(backup: DraftBackup): Promise<void> {
    const backups = [...this.stored().filter(({ id }) => id !== backup.id), backup];
    const kept = backups.filter(({ content }) => content !== null);
    await this.storage.update(this.key, kept.length > 0 ? kept : undefined);
  }

  private stored(): DraftBackup[] {
    return this.storage.get(this.key, []);
  }
}
