// Past 32 bits, as GitHub's are, so that an `integer` column fails here first.
let lastId = 2 ** 32;

export const nextId = (): number => ++lastId;

export const identified = (id: number) => ({ id, node_id: `N_${id}` });
