// Writes a function's parameters as shapes, with the project's own compiler. Usage: describe.cjs FILE FUNCTION OUTPUT.
const fs = require('node:fs');
const path = require('node:path');
const { createRequire } = require('node:module');

/** @typedef {import('typescript').Type} Type */
/** @typedef {import('typescript').Symbol} TsSymbol */
/** @typedef {{Kind: string, [more: string]: unknown}} Shape */

const [file, fullName, output] = process.argv.slice(2);
/** @type {typeof import('typescript')} */
const ts = createRequire(file)('typescript');
const DEEPEST = 4;
const LARGEST = '1.7976931348623157e+308';

const config = ts.findConfigFile(path.dirname(file), ts.sys.fileExists);
const host = { ...ts.sys, readDirectory: () => [], onUnRecoverableConfigFileDiagnostic() {} };
const options = config ? ts.getParsedCommandLineOfConfigFile(config, {}, host)?.options : {};
// Global types are not loaded, which saves most of the time. Without strictNullChecks, no parameter could be null.
const program = ts.createProgram([file], { ...options, types: [], lib: ['lib.es2022.d.ts'], strictNullChecks: true });
const checker = program.getTypeChecker();
const source = /** @type {import('typescript').SourceFile} */ (program.getSourceFile(file));

/** @param {TsSymbol} symbol */
const resolved = (symbol) => (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol);

/**
 * Says how a test imports a symbol: as "NAME FILE", or "default FILE" with the name before it. It is empty for one that is not exported.
 * @param {TsSymbol} symbol
 * @param {string} name
 */
function importOf(symbol, name) {
  const home = symbol.declarations?.[0].getSourceFile();
  const module = home && !home.fileName.includes('/node_modules/') && checker.getSymbolAtLocation(home);
  const exported = module && checker.getExportsOfModule(module).find((e) => resolved(e) === symbol);
  return exported ? JSON.stringify({ Name: name, As: exported.name, File: home.fileName }) : '';
}

/** @param {[string, string][]} values @returns {Shape} */
const choices = (values) => ({ Kind: 'choice', Choices: values.map(([Name, Code]) => ({ Name, Code })) });

/** @param {Type} type @param {number} depth @returns {Shape} */
function shape(type, depth) {
  const flags = ts.TypeFlags;
  if (type.isTypeParameter()) type = checker.getBaseConstraintOfType(type) ?? type;
  if (type.flags & (flags.Any | flags.Unknown | flags.TypeParameter)) return { Kind: 'untyped' };
  if (type.flags & flags.String) return { Kind: 'string' };
  if (type.flags & flags.Number) return { Kind: 'number', Max: LARGEST };
  if (type.flags & flags.BigInt) return { Kind: 'int' };
  if (type.flags & flags.Boolean) return { Kind: 'bool' };
  if (type.isUnion()) return union(type.types, depth);
  if (type.flags & (flags.Literal | flags.EnumLike)) return union([type], depth);
  const opaque = { Kind: 'opaque', Name: checker.typeToString(type) };
  const object = type.flags & flags.Object || (type.isIntersection() && type.types.every((t) => t.flags & flags.Object));
  return (object && depth <= DEEPEST && objectShape(type, depth + 1)) || opaque;
}

/** @param {Type[]} types @param {number} depth @returns {Shape} */
function union(types, depth) {
  const absent = types.find((t) => t.flags & (ts.TypeFlags.Undefined | ts.TypeFlags.Null));
  if (absent) {
    const rest = types.filter((t) => t !== absent);
    return { Kind: 'optional', Name: absent.flags & ts.TypeFlags.Null ? 'null' : 'undefined', Elem: union(rest, depth) };
  }
  const literals = types.filter((t) => t.flags & (ts.TypeFlags.Literal | ts.TypeFlags.EnumLike));
  const arms = types.filter((t) => !literals.includes(t)).map((t) => shape(t, depth));
  const members = literals.filter((t) => t.flags & ts.TypeFlags.EnumLike);
  if (members.length > 0) {
    const owner = checker.getBaseTypeOfLiteralType(members[0]).symbol;
    const Import = importOf(owner, owner.name);
    const named = choices(members.map((t) => [t.symbol.name, checker.typeToString(t)]));
    arms.push(Import ? { ...named, Import } : { Kind: 'opaque', Name: owner.name });
  }
  const codes = literals.filter((t) => !members.includes(t)).map((t) => (t.isStringLiteral() ? JSON.stringify(t.value) : checker.typeToString(t)));
  if (codes.length > 0) arms.push(codes.join() === 'false,true' ? { Kind: 'bool' } : choices(codes.map((code) => [code, code])));
  return arms.length === 1 ? arms[0] : { Kind: 'union', Fields: arms.map((Shape) => ({ Shape })) };
}

/** @param {Type} type @param {number} depth @returns {Shape | undefined} */
function objectShape(type, depth) {
  const args = () => checker.getTypeArguments(/** @type {import('typescript').TypeReference} */ (type)).map((t) => shape(t, depth));
  if (checker.isTupleType(type)) return { Kind: 'tuple', Fields: args().map((Shape, i) => ({ Name: String(i), Shape })) };
  switch (type.symbol?.name) {
    case 'Array':
    case 'ReadonlyArray':
    case 'Iterable':
    case 'ArrayLike':
      return { Kind: 'list', Elem: args()[0] };
    case 'Set':
    case 'ReadonlySet':
      return { Kind: 'list', Name: 'Set', Elem: args()[0] };
    case 'Map':
    case 'ReadonlyMap':
      return { Kind: 'map', Name: 'Map', Key: args()[0], Elem: args()[1] };
    case 'Uint8Array':
      return { Kind: 'bytes' };
    case 'Date':
      return choices([
        ['a leap day', 'new Date("2024-02-29T12:00:00Z")'],
        ['the epoch', 'new Date(0)'],
        ['invalid', 'new Date(NaN)'],
      ]);
  }
  const entries = type.getStringIndexType();
  if (entries && type.getProperties().length === 0) return { Kind: 'map', Key: { Kind: 'string' }, Elem: shape(entries, depth) };
  // A class's constructor may open files or connections.
  if (type.getCallSignatures().length > 0 || type.symbol?.flags & ts.SymbolFlags.Class) return undefined;
  const Fields = type.getProperties().map((property) => ({
    Name: property.name,
    Shape: shape(checker.getTypeOfSymbolAtLocation(property, source), depth),
    Optional: Boolean(property.flags & ts.SymbolFlags.Optional),
  }));
  return { Kind: 'record', Fields };
}

/** @param {import('typescript').Signature} signature @param {number} depth */
function parameters(signature, depth) {
  return signature.parameters.map((symbol, i) => {
    const node = /** @type {import('typescript').ParameterDeclaration} */ (symbol.valueDeclaration);
    const given = node.initializer;
    const plain = given && (ts.isLiteralExpression(given) ? given.text : /^(true|false)$/.exec(given.getText())?.[0]);
    return {
      Name: ts.isIdentifier(node.name) ? symbol.name : i === 0 ? 'input' : `options${i > 1 ? i : ''}`,
      Shape: shape(checker.getTypeOfSymbolAtLocation(symbol, node), depth),
      Optional: checker.isOptionalParameter(node),
      Spread: Boolean(node.dotDotDotToken),
      Default: plain,
    };
  });
}

/** Collects every name in the file whose type is one number or string, imported ones too. */
function constants() {
  /** @type {Record<string, {Text?: string, Number?: string}>} */
  const found = { 'Number.MAX_SAFE_INTEGER': { Number: String(Number.MAX_SAFE_INTEGER) } };
  /** @param {import('typescript').Node} node */
  const visit = (node) => {
    if (ts.isBinaryExpression(node.parent) && (ts.isIdentifier(node) || ts.isPropertyAccessExpression(node))) {
      const type = checker.getTypeAtLocation(node);
      if (type.isStringLiteral()) found[node.getText()] = { Text: type.value };
      if (type.isNumberLiteral()) found[node.getText()] = { Number: String(type.value) };
    }
    ts.forEachChild(node, visit);
  };
  ts.forEachChild(source, visit);
  return found;
}

function describe() {
  const [top, member] = fullName.split('.');
  const module = checker.getSymbolAtLocation(source);
  const exported = module ? checker.getExportsOfModule(module).map(resolved) : [];
  /** @param {TsSymbol} s */
  const declaredAs = (s) => (s.valueDeclaration && ts.getNameOfDeclaration(s.valueDeclaration)?.getText()) ?? s.name;
  const symbol = exported.find((s) => declaredAs(s) === top) ?? exported.find((s) => declaredAs(s) === 'default' && top === path.parse(file).name);
  if (!symbol) return { Problem: 'is not exported, so no test can call it; export it' };
  const Import = importOf(symbol, top.replace(/[^\p{L}\d$]/gu, '_'));
  let type = checker.getTypeOfSymbolAtLocation(symbol, source);
  const receiver = [];
  if (member) {
    const [constructor] = type.getConstructSignatures();
    if (constructor && !type.getProperty(member)) {
      receiver.push({ Name: 'this', Shape: { Kind: 'record', Name: top, Fields: parameters(constructor, 1) } });
      type = constructor.getReturnType();
    }
    const property = type.getProperty(member);
    if (!property?.valueDeclaration || ts.getCombinedModifierFlags(property.valueDeclaration) & ts.ModifierFlags.NonPublicAccessibilityModifier) {
      return { Problem: 'is private, so no test can call it; name a public method' };
    }
    type = checker.getTypeOfSymbolAtLocation(property, source);
  }
  const [signature] = type.getCallSignatures();
  const returns = signature?.getReturnType().symbol?.name ?? '';
  return {
    Params: [...receiver, ...(signature ? parameters(signature, 0) : [])],
    Method: receiver.length > 0,
    Property: !signature,
    Generator: /^(Generator|Iterable|IterableIterator)$/.test(returns),
    Async: returns === 'Promise',
    Constants: constants(),
    Import,
  };
}

fs.writeFileSync(output, JSON.stringify(describe()));
