import { PyObject, Unknown, type Value } from '../../jinja';

/** A macro, package or function that exists in a real run but that we cannot see into. Calling it gives an unknown. */
export class Opaque extends PyObject {
  readonly typeName = 'function';

  constructor(
    private readonly reason: string,
    private readonly label: string,
  ) {
    super();
  }

  override attribute(name: string): Value {
    return new Opaque(this.reason, name);
  }

  override invoke(): Value {
    return new Unknown(this.reason, this.label);
  }
}
