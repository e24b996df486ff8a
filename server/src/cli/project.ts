import { existsSync, readFileSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import type { Compiler } from '../core/compile/compiler';
import type { PlainObject, ProjectInputs } from '../core/project/inputs';
import type { BuildableNode } from '../core/project/nodes';
import { InputError } from '../core/text/input-error';
import { parseYaml } from '../core/text/yaml';
import { plainYaml } from '../core/text/yaml-values';
import { findModel, isBuildable } from '../core/workspace/find-model';
import { type ConfinedReader, projectPath } from '../host/confined-reader';
import { findUpward } from '../host/find-upward';
import { loadProject } from '../host/load-project';
import { projectReader } from '../host/project-reader';
import type { ProjectFile } from '../protocol/preview';
import type { SimulationClient } from '../worker/simulation-client';
import { nodeSimulation } from '../worker/simulation-pool';
import { warn } from './output/terminal';

/** The options that every command takes. */
export interface ProjectFlags {
  projectDir?: string;
  workspaceDir?: string;
  profilesDir?: string;
  target?: string;
  adapter?: string;
  vars?: string;
  format: string;
}

/** The dbt project that a command works on, and the meaning of the names and paths on its command line. */
export class Project {
  readonly dir: string;
  readonly reader: ConfinedReader;
  /** Files that the user named on the command line. They may lie anywhere, unlike those that a project names. */
  private readonly named = new Set<string>();

  constructor(private readonly flags: ProjectFlags) {
    const dir = flags.projectDir ?? findUpward('.', 'dbt_project.yml');
    if (dir === undefined)
      throw new InputError('There is no dbt_project.yml here or in a folder above. Use --project-dir.');
    if (!existsSync(dir)) throw new InputError(`There is no folder ${dir}.`);
    this.dir = resolve(dir);
    this.reader = projectReader(this.dir, flags);
  }

  load(): ProjectInputs {
    const { profilesDir, target, adapter, vars } = this.flags;
    const { inputs, profileError } = loadProject(this.dir, { ...this.flags, vars: parseVars(vars) });
    if (profileError && (target ?? profilesDir) !== undefined) throw new InputError(profileError);
    if (profileError && adapter === undefined) warn(profileError);
    return inputs;
  }

  readonly createClient = (): SimulationClient =>
    nodeSimulation(__dirname, async (path) =>
      this.named.has(path) ? readFileSync(resolve(this.dir, path)) : this.reader.readBytes(path),
    );

  /** Gives `work` a worker that has the project, which is read while the worker's engine starts. */
  async simulate<Result>(work: (client: SimulationClient) => Promise<Result>): Promise<Result> {
    const client = this.createClient();
    try {
      const loaded = new Promise(setImmediate).then(() => client.load(this.load()));
      await Promise.all([client.warmUp(), loaded]);
      return await work(client);
    } finally {
      client.dispose();
    }
  }

  /** The project path of a file or folder given from the working folder or from the project's. */
  pathOf(argument: string): string | undefined {
    const file = [resolve(argument), resolve(this.dir, argument)].find((candidate) => existsSync(candidate));
    return file && projectPath(this.dir, file);
  }

  namedFile(argument: string): string {
    const path = this.pathOf(argument);
    if (path === undefined) throw new InputError(`There is no file ${argument}.`);
    this.named.add(path);
    return path;
  }

  readNamedFile(argument: string): ProjectFile {
    const path = this.namedFile(argument);
    return { path, text: new TextDecoder().decode(readFileSync(resolve(this.dir, path))) };
  }

  /** A path as the user's terminal and CI know it. */
  readonly displayPath = (path: string): string => relative('.', resolve(this.dir, path)).replaceAll('\\', '/');

  /** The models that each argument stands for: a name, a model's file, or a folder of them. */
  select(compiler: Compiler, selectors: readonly string[]): BuildableNode[] {
    const nodes = selectors.flatMap((selector) => {
      const path = compiler.node(selector) ? undefined : this.pathOf(selector);
      if (path === undefined) return [findModel(compiler, selector)];
      return compiler
        .nodes()
        .filter(isBuildable)
        .filter((node) => path === '' || node.path === path || node.path.startsWith(`${path}/`));
    });
    return [...new Set(nodes)];
  }
}

/** A model may be named by its file, as a shell completes it. */
export function modelName(argument: string): string {
  return /([^/\\]+)\.(sql|py)$/.exec(argument)?.[1] ?? argument;
}

function parseVars(text: string | undefined): PlainObject | undefined {
  if (text === undefined) return undefined;
  const { root, error } = parseYaml(text);
  if (error || root?.kind !== 'map') {
    throw new InputError(`--vars must be a YAML mapping, such as '{days: 3}'.${error ? ` ${error.message}` : ''}`);
  }
  return plainYaml(root) as PlainObject;
}
