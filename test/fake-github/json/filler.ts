// GitHub's replies require many fields that no story cares about. Names are separated by spaces.
const fields = (names: string, value: (name: string) => [string, unknown]) =>
  Object.fromEntries(names.split(/\s+/).map(value));

export const links = (base: string, names: string) => fields(names, (name) => [`${name}_url`, `${base}/${name}`]);

export const all = (value: unknown, names: string) => fields(names, (name) => [name, value]);
