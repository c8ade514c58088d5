import { type HazardRule, hasFlag, hasSubcommand } from "./hazard-rule.ts";

const DRY_RUN = hasFlag("--dry-run");

/** Commands that act on another computer. Those that only fetch, such as `git pull` and `npm install`, are not here. */
export const ON_REMOTE: readonly HazardRule[] = [
  {
    commands:
      "git push|send-pack|http-push, git lfs|subtree push, git svn dcommit, hg push, jj git push, svn commit|ci",
    reason: "sends commits to a remote",
  },
  { commands: "git send-email|imap-send, mail|mailx|sendmail|mutt|msmtp|swaks", reason: "sends email" },
  {
    commands: `npm|pnpm|yarn|bun|deno|jsr|lerna|changeset|cargo|poetry|uv|pdm|hatch|flit|maturin|vsce|ovsx publish,
      yarn npm publish, twine upload, gem push, nuget push, dotnet nuget push, pod trunk push, mix hex.publish,
      dart|flutter pub publish, cabal|stack|conan|anaconda upload, helm|buf|oras|dvc push, goreleaser release,
      semantic-release|release-it|np`,
    unless: DRY_RUN,
    reason: "publishes a package",
  },
  {
    commands: "mvn|mvnw|gradle|gradlew|sbt",
    operand: /^(?:deploy(?::.*)?|release:.*|(?:.*:)?publish(?!ToMavenLocal|Local)\w*)$/,
    reason: "publishes a package",
  },
  {
    commands: `npm|pnpm|yarn unpublish|deprecate|dist-tag|owner|access|token|team|org|login|logout|adduser,
      cargo|gem yank|owner|login|signin, dotnet nuget delete`,
    reason: "changes a package or an account on a registry",
  },
  {
    commands:
      "docker|podman|nerdctl|buildah|docker-compose push|login|logout, docker|podman image|compose|manifest push",
    reason: "sends an image or credentials to a registry",
  },
  { commands: "docker|podman build|buildx", flags: "--push", reason: "sends an image to a registry" },
  { commands: "skopeo|crane copy|cp|delete|push|sync", reason: "changes images in a registry" },
  {
    commands: `terraform|tofu|terragrunt apply|destroy|import|taint|untaint|refresh|force-unlock|run-all,
      terraform|tofu|terragrunt state rm|mv|push, terraform|tofu workspace delete, pulumi up|update|destroy|import|refresh,
      pulumi stack rm, cdk|cdktf deploy|destroy|bootstrap, sam deploy|delete|sync, serverless|sls|sst deploy|remove,
      packer build`,
    reason: "changes or destroys cloud infrastructure",
  },
  {
    commands: "kubectl|oc",
    unless: hasSubcommand("get describe logs explain top diff version api-resources cluster-info kustomize wait"),
    reason: "acts on a cluster",
  },
  {
    commands: "helm install|upgrade|uninstall|delete|rollback, helmfile apply|sync|destroy, skaffold run|deploy|delete",
    reason: "changes what runs on a cluster",
  },
  {
    commands: `aws|gcloud|gsutil|bq|az|azd|azcopy|doctl|hcloud|linode-cli|oci|eksctl|kops|s3cmd|rclone|heroku|fly|flyctl,
      railway|vault|consul|nomad|argocd|flux|stripe|eb|kamal|cap`,
    reason: "acts on a cloud account",
  },
  {
    commands: "vercel|netlify|wrangler|firebase|amplify|surge|gh-pages|eas",
    unless: hasSubcommand("dev build init types serve emulators:start emulators:exec"),
    reason: "deploys or changes a hosted site",
  },
  {
    commands: "gh|glab|hub|tea",
    unless: (args) =>
      /^(?:search |status$|(?!auth )\S+ (?:view|list|status|diff|checks|checkout|clone|watch|download)\b)/.test(
        args.slice(0, 2).join(" "),
      ),
    reason: "acts on the code host, as you",
  },
  {
    commands: "ssh|scp|sftp|ftp|lftp|mosh|ssh-copy-id|ansible|ansible-playbook|salt|fab|socat|ncat|netcat",
    reason: "acts on another computer",
  },
  { commands: "rsync", operand: /^[^-/][^/]*:/, reason: "copies files to or from another computer" },
  { commands: "ngrok|cloudflared|localtunnel|lt", reason: "opens this machine to the internet" },
  {
    commands: `psql|mysql|mariadb|mongo|mongosh|redis-cli|cqlsh|sqlcmd|dropdb|dropuser|createdb|pg_restore|mysqladmin,
      mongorestore, prisma migrate deploy|reset, prisma|supabase db push|reset`,
    reason: "acts on a database server",
  },
];
