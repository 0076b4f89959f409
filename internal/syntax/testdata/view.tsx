export default function View<T>({ items }: Props<T>) {
  return <List onClick={() => save(items as Item[])} />;
}
