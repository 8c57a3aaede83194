export function formatShortcutChange(path: string, wasRemoved = false): string {
  return `${wasRemoved ? 'Removed' : 'Added'} ${path}.`;
}
