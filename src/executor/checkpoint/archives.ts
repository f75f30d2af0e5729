// The scripts that make and unpack a checkpoint's two archives. They run in the sandbox, in the Ticket's directory.

const CACHES = ['tmp', '.cache', '.npm', '.pnpm-store', '.cargo', '.gradle', '.m2', 'go']
/** GNU tar answers 1 when a file changed as it was read, as the log of a living agent may. */
const UNLESS_BROKEN = '|| [ $? = 1 ]'

export const SESSION = {
  pack: `tar -czf - ${CACHES.map((name) => `--exclude=./${name}`).join(' ')} -C "$HOME" . ${UNLESS_BROKEN}`,
  unpack: 'tar -xzf "$1" --no-same-owner -C "$HOME"',
}

/** For a Ticket with no repository. */
export const SCRATCH = { pack: `tar -czf - . ${UNLESS_BROKEN}`, unpack: 'tar -xzf "$1" --no-same-owner' }

/**
 * Only what the base branches lack, so that its size is that of the work and not of the repository. The files as they
 * stand go as one more commit, made with an index of its own.
 */
export const CLONE = {
  pack: `
saved=.git/checkpoint
trap 'rm -rf $saved' EXIT
rm -rf $saved; mkdir $saved
export GIT_INDEX_FILE="$PWD/$saved/index"
[ ! -f .git/index ] || cp -p .git/index "$GIT_INDEX_FILE"
git add --all
head=$(git rev-parse --quiet --verify HEAD || true)
git commit-tree --no-gpg-sign -m Checkpoint \${head:+-p $head} "$(git write-tree)" >$saved/files
git symbolic-ref --quiet HEAD >$saved/head || echo "$head" >$saved/head
git for-each-ref --format='update %(refname) %(objectname)' refs/heads >$saved/refs
git rev-list --objects --ignore-missing "$(cat $saved/files)" --branches --not "$@" >$saved/objects
git pack-objects --quiet --stdout <$saved/objects >$saved/pack
rm -f $saved/objects "$GIT_INDEX_FILE"
mirror=$(git config remote.origin.url)
{
  echo checkpoint
  (cd .git; find lfs/objects -type f 2>/dev/null) | while read -r file; do [ -e "$mirror/$file" ] || echo "$file"; done
} | tar -czf - -C .git -T -`,
  unpack: `
saved=.git/checkpoint
tar -xzf "$1" --no-same-owner -C .git
git index-pack --strict --stdin <$saved/pack >/dev/null
git read-tree --reset -u "$(cat $saved/files)"
git update-ref --stdin <$saved/refs
git symbolic-ref HEAD "$(cat $saved/head)" 2>/dev/null || git update-ref --no-deref HEAD "$(cat $saved/head)"
git reset --quiet
rm -rf $saved`,
}
