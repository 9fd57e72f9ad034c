// The commands that destroy something, by the flag that they raise. To teach nodbell another, add a line.
//
// A line is a program, its subcommands, and the options that make it destructive:
//   a|b      either word                  *         any characters within a word
//   ...      any further subcommands      -f|--force  needs one of these options
//   !--keep  must not have this option
// A command with --help or --dry-run matches no line. What takes more than a line is in programs.ts and git.ts.
import type { RiskFlag } from '#protocol'

const CONTAINERS = 'docker|podman|nerdctl'
const COMPOSE = 'docker-compose|podman-compose'
const KUBECTL = 'kubectl|oc|k'
const TERRAFORM = 'terraform|tofu|terragrunt'

export const destructiveCommands: Partial<Record<RiskFlag, string[]>> = {
  recursive_delete: [
    'rm|grm|srm -r|-R|--recursive',
    'rimraf|del-cli',
    'rsync --del|--delete|--delete-before|--delete-during|--delete-delay|--delete-after|--delete-excluded !-n',
    'rsync --remove-source-files !-n',
    'tar --remove-files',
    'trash-empty',
    'gio trash --empty',
    'fdupes|jdupes -d|--delete',
    'hdfs|hadoop dfs|fs -rm|-rmr',
  ],

  discards_work: [
    'git reset --hard|--merge',
    'git clean !-n',
    'git checkout -f|--force|--ours|--theirs',
    'git switch -f|--force|--discard-changes',
    'git restore !-S|--staged',
    'git restore -W|--worktree',
    'git branch -D|-f|--force',
    'git stash drop|clear',
    'git reflog expire|delete',
    'git worktree remove -f|--force',
    'git submodule deinit -f|--force',
    'git rm -f|--force !--cached',
    'git filter-branch|filter-repo|prune',
    'git gc --prune',
    'git update-ref -d',
    'git read-tree --reset',
    'git checkout-index -f|--force',
    'git push -d|--delete|--prune !-n',
    'git-filter-repo|bfg',
    'gh|glab repo|release|issue|gist delete',
    'gh|glab api -X=DELETE|--method=DELETE',
    'hg|sl purge|strip|revert|rollback',
    'hg|sl update|up -C|--clean',
    'svn revert',
    'npm|pnpm|yarn unpublish',
  ],

  deletes_data: [
    // Databases, and the tools that migrate them
    'dropdb|dropuser|pg_dropcluster|pg_resetwal',
    'pg_restore -c|--clean',
    'mysqladmin|mariadb-admin drop',
    'mongorestore|mongoimport --drop',
    'redis-cli|valkey-cli|keydb-cli flushall|flushdb|del|unlink',
    'etcdctl del|rm',
    'influx ... delete',
    'kafka-topics|kafka-topics.sh --delete',
    'kafka-delete-records|kafka-delete-records.sh',
    'rabbitmqctl reset|force_reset|purge_queue|delete_*',
    'celery purge',
    'prisma migrate reset',
    'prisma db push --force-reset|--accept-data-loss',
    'drizzle-kit push --force',
    'rails|rake|sequelize|sequelize-cli ... db:drop*|db:reset|db:purge|db:schema:load|db:migrate:reset|db:migrate:undo*',
    'rails|rake ... db:rollback|db:truncate_all|db:seed:replant',
    'manage.py|django-admin flush|reset_db',
    'manage.py|django-admin migrate * zero',
    'artisan migrate:fresh|migrate:refresh|migrate:reset|migrate:rollback|db:wipe',
    'console doctrine:database:drop|doctrine:schema:drop',
    'mix ecto.drop|ecto.reset|ecto.rollback',
    'alembic downgrade',
    'flask db downgrade',
    'knex migrate:rollback|migrate:down',
    'typeorm schema:drop',
    'flyway clean',
    'liquibase drop-all|dropall',
    'dbmate|migrate|sqlx|diesel|goose ... drop|reset',
    'dotnet ef database drop',
    'supabase db reset',
    'npm|pnpm|yarn|bun|make|just ... db:drop|db:reset|db-drop|db-reset',
    'heroku pg:reset|pg:backups:restore|pg:backups:delete',
    'firebase firestore:delete|database:remove',
    'turso|pscale|neonctl ... destroy|delete',

    // Cloud storage, secrets and backups
    'aws s3 rm|rb',
    'aws s3 sync --delete',
    'aws s3api|dynamodb|rds|redshift|elasticache|efs|ecr|secretsmanager|ssm|logs|backup delete-*|batch-delete-*',
    'aws ec2 delete-volume|delete-snapshot',
    'aws sqs purge-queue',
    'aws kms schedule-key-deletion',
    'gsutil rm|rb',
    'gsutil rsync -d',
    'gcloud storage rm',
    'gcloud storage rsync --delete-unmatched-destination-objects',
    'gcloud storage|sql|firestore|spanner|secrets ... delete',
    'bq rm',
    'az storage|sql|cosmosdb|keyvault ... delete|delete-batch|remove|purge',
    'azcopy rm|remove',
    'rclone delete|deletefile|purge|sync|cleanup !-n',
    's3cmd|s5cmd|mc|b2 rm|rb|del',
    's3cmd sync --delete-removed',
    'mc mirror --remove',
    'wrangler r2|d1|kv|kv:* ... delete',
    'vault ... delete|destroy|disable',
    'restic|borg forget|prune|delete !-n',

    // Volumes
    `${CONTAINERS} volume rm|remove|prune`,
    `${CONTAINERS} system prune --volumes`,
    `${COMPOSE} down|rm -v|--volumes`,
    `${KUBECTL} delete pv|pvc|pv/*|pvc/*|persistentvolume*`,
    'lvremove|vgremove|pvremove|lvreduce',
    'zfs|zpool destroy|rollback|labelclear !-n',
    'btrfs subvolume|sub delete|del',
    'tmutil delete*',
  ],

  tears_down: [
    `${CONTAINERS} rm|rmi -f|--force|-v|--volumes|-a|--all`,
    `${CONTAINERS} container|image|pod rm -f|--force|-v|--volumes|-a|--all`,
    `${CONTAINERS} system|container|network|pod prune|reset`,
    `${CONTAINERS} image prune -a|--all`,
    `${CONTAINERS} stack|service|secret|node|machine rm|remove`,
    `${CONTAINERS} swarm leave`,
    `${KUBECTL} delete|drain`,
    `${KUBECTL} replace --force`,
    `${KUBECTL} apply --prune`,
    `${KUBECTL} scale --replicas=0`,
    'helm|helmfile uninstall|delete|del|destroy',
    'kind|minikube|k3d|eksctl|kops|colima|limactl|multipass|lxc|incus|argocd|flux ... delete|purge|uninstall',
    'kubeadm|talosctl reset',
    'nomad ... stop -purge',
    `${TERRAFORM} ... destroy`,
    `${TERRAFORM} apply -destroy|--destroy|-auto-approve|--auto-approve`,
    `${TERRAFORM} state rm|push`,
    `${TERRAFORM} workspace delete`,
    'pulumi|cdk|cdktf|vagrant|sam|copilot destroy|down|delete',
    'pulumi stack rm',
    'serverless|sls|sst|vercel remove|rm',
    'virsh destroy|undefine|vol-delete',
    'aws * delete-*|terminate-*|deregister-*|remove-*',
    'gcloud|az|doctl|hcloud|linode-cli|openstack|oci|wrangler|supabase ... delete',
    'heroku|netlify|firebase *:destroy|*:delete|destroy',
    'fly|flyctl|railway ... destroy|delete',
  ],

  changes_system: [
    'userdel|deluser|groupdel|delgroup|chpasswd',
    'passwd -d|-l|--delete|--lock',
    'usermod -L|--lock',
    'usermod -G|--groups !-a|--append',
    'dscl|sysadminctl -delete|-deleteUser',
    'crontab -r',
    'shutdown !-c',
    'reboot|halt|poweroff|killall5',
    'init|telinit 0|6',
    'systemctl poweroff|reboot|halt|mask',
    'systemctl stop|disable ssh*|network*|systemd-*|firewalld*',
    'iptables|ip6tables -F|--flush',
    'nft flush',
    'ufw reset|disable',
    'apt|apt-get purge',
    'apt|apt-get remove|autoremove --purge',
    'dpkg -P|--purge',
    'gpg --delete-secret-keys|--delete-secret-key|--delete-secret-and-public-key',
    'security delete-keychain',
    'journalctl --vacuum-time|--vacuum-size|--vacuum-files',
  ],

  disk_write: [
    'mkfs|mke2fs|mkswap|mkdosfs|mkntfs|newfs|wipefs|blkdiscard|shred',
    'fdisk|sfdisk|sgdisk|gdisk|cfdisk !-l|--list|-p|--print|--dump',
    'parted ... mklabel|mktable|mkpart|rm|resizepart',
    'diskutil ... erase*|zero*|secureerase|partition*|reformat|delete*',
    'cryptsetup luksformat|erase|lukserase|lukskillslot|luksremovekey',
    'mdadm --zero-superblock|--create',
    'nvme format|sanitize',
    'hdparm --security-erase',
    'badblocks -w',
    'truncate -s=0|--size=0',
  ],
}

/** Programs that run the statements in their arguments or their input. */
export const DATABASE_SHELLS =
  'psql pgcli mysql mycli mariadb sqlite3 sqlite duckdb sqlcmd sqlplus cqlsh clickhouse-client clickhouse cockroach bq ' +
  'snowsql mongo mongosh redis-cli valkey-cli cypher-shell wrangler turso'

/** Each is tried on one statement at a time. */
export const destructiveStatements = [
  /^(drop|truncate)\s+\S/i,
  /^delete\s+from\s/i,
  /^update\s(?![\s\S]*\bwhere\b)/i,
  /^alter\s+table\s[\s\S]*\bdrop\s+(?!constraint|default|not|index)/i,
  /^flush(all|db)\b/i,
  /\.(drop|dropDatabase|deleteMany|remove)\(/,
  /\bdetach delete\b/i,
]

/** Programs that people call through a variable of the same name, as in `"$PYTHON" -m pytest`. */
export const TOOLS_IN_VARIABLES =
  'python python3 py pip pytest uv poetry node npm npx pnpm yarn bun ruby bundle perl php go cargo rustc java mvn gradle ' +
  'cc cxx ld ar make cmake ninja clang gcc git docker podman kubectl helm terraform aws psql rm cp mv sed awk grep tar ' +
  'curl jq sudo shell bash editor visual pager browser chrome'

/** Programs whose output a shell's profile evaluates, as in `eval "$(pyenv init -)"`. */
export const PRINTS_SHELL_SETUP =
  'pyenv rbenv nodenv goenv jenv plenv direnv ssh-agent keychain brew conda mamba micromamba fnm mise rtx asdf opam ' +
  'luarocks starship zoxide fzf atuin dircolors minikube docker-machine dbus-launch pixi devbox'
