import { defineFunction, PyObject, Tuple, type Value } from '../../jinja';

/** A read-only dict whose values are worked out when they are asked for. */
export class LazyMapping extends PyObject {
  readonly typeName = 'dict';

  constructor(
    private readonly keys: () => readonly string[],
    private readonly lookup: (key: string) => Value | undefined,
  ) {
    super();
  }

  override item(key: Value): Value | undefined {
    return typeof key === 'string' ? this.lookup(key) : undefined;
  }

  override attribute(name: string): Value | undefined {
    if (name === 'get') {
      return defineFunction('get', ['key', 'default?'], ([key, fallback]) => this.item(key) ?? fallback ?? null);
    }
    if (name === 'keys') return defineFunction(name, [], () => [...this.keys()]);
    const valueAt = (key: string): Value => this.lookup(key) ?? null;
    if (name === 'values') return defineFunction(name, [], () => this.keys().map(valueAt));
    if (name === 'items')
      return defineFunction(name, [], () => this.keys().map((key) => new Tuple([key, valueAt(key)])));
    return undefined;
  }

  override elements(): readonly Value[] {
    return this.keys();
  }

  override isTruthy(): boolean {
    return true;
  }
}
