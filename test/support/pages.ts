/** Every item of one of the API's paged lists. */
export async function readAll(get, path: string) {
  const items = []
  for (let cursor = ''; ;) {
    const page = await get(`${path}?limit=200${cursor}`)
    items.push(...page.items)
    if (!page.next) return items
    cursor = `&cursor=${encodeURIComponent(page.next)}`
  }
}
