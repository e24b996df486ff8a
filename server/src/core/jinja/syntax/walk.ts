import type { Applied, Expression, Parameter, Statement } from './ast';

type AnyNode = Statement | Expression;

/** Every node under `roots`, each before its children, in the order written. */
export function* walk(roots: readonly AnyNode[]): Generator<AnyNode> {
  const pending = roots.toReversed();
  for (let node = pending.pop(); node; node = pending.pop()) {
    yield node;
    for (const child of childrenOf(node).toReversed()) if (child) pending.push(child);
  }
}

function childrenOf(node: AnyNode): readonly (AnyNode | undefined)[] {
  switch (node.kind) {
    case 'literal':
    case 'name':
    case 'text':
    case 'break':
    case 'continue':
      return [];
    case 'list':
    case 'tuple':
      return node.items;
    case 'dict':
      return node.entries.flatMap(({ key, value }) => [key, value]);
    case 'attribute':
      return [node.target];
    case 'item':
      return [node.target, node.key];
    case 'slice':
      return [node.target, node.from, node.to, node.step];
    case 'call':
      return [node.callee, ...argumentsOf(node)];
    case 'filter':
    case 'test':
      return [node.target, ...argumentsOf(node.applied)];
    case 'unary':
      return [node.operand];
    case 'binary':
    case 'and':
    case 'or':
      return [node.left, node.right];
    case 'comparison':
      return [node.first, ...node.rest.map(({ operand }) => operand)];
    case 'conditional':
      return [node.whenTrue, node.test, node.whenFalse];
    case 'print':
    case 'do':
      return [node.value];
    case 'if':
      return node.arms.flatMap((arm) => [arm.test, ...arm.body]);
    case 'for':
      return [node.target, node.items, node.filter, ...node.body, ...node.otherwise];
    case 'set':
      return [node.target, node.value];
    case 'capture':
      return [node.target, ...node.filters.flatMap(argumentsOf), ...node.body];
    case 'with':
      return [...node.bindings.flatMap(({ target, value }) => [target, value]), ...node.body];
    case 'definition':
      return [...defaultsOf(node.parameters), ...node.body];
    case 'call-block':
      return [...defaultsOf(node.parameters), node.call, ...node.body];
  }
}

function argumentsOf({ args }: Pick<Applied, 'args'>): Expression[] {
  return args.map(({ value }) => value);
}

function defaultsOf(parameters: readonly Parameter[]): (Expression | undefined)[] {
  return parameters.map(({ fallback }) => fallback);
}
