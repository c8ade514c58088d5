import type { Bytes } from "../../base/bytes.ts";
import { wordsOf } from "../operand.ts";

/** Names, and ends of paths, that hold keys, tokens or passwords. A `*` stands for any part of one name. */
const SECRET_FILES = `
  .env .env.* .env-* .env_* *.env .envrc .dev.vars .flaskenv .secret .secrets .secrets.* .token *.secret *.token
  secrets.json secrets.y*ml secrets.toml secret.json secret.y*ml *.secrets.json *.tfvars *.tfvars.json *.tfstate *.tfstate.backup
  credentials credentials.json credentials.toml credentials.y*ml credentials.csv credentials.db *credentials.json
  credentials.tfrc.json client_secret*.json service*account*.json *-adminsdk-*.json token.json auth.json kubeconfig *.kubeconfig
  id_rsa* id_dsa* id_ecdsa* id_ed25519* *.pem *.key *.p8 *.p12 *.pfx *.ppk *.jks *.keystore *.kdbx *.keytab *.ovpn
  .netrc _netrc .npmrc .yarnrc.yml .pypirc .pgpass .my.cnf .mylogin.cnf .htpasswd .git-credentials .s3cfg .boto .dockercfg
  .vault-token .vault_pass* .terraformrc .sentryclirc .authinfo .*_history .claude.json wp-config.php .gitconfig .git/config
  .docker/config.json .kube/config .m2/settings.xml .gradle/gradle.properties .bundle/config .config/git/config
  .config/gh/hosts.yml .config/hub .config/rclone/rclone.conf .config/pip/pip.conf
  .git/modules/*/config .bashrc .bash_profile .zshrc .zshenv .zprofile .profile .mcp.json`;
/** Everything below these is secret. */
const SECRET_DIRECTORIES = `.ssh .gnupg .aws .azure .oci .password-store .secrets .config/gcloud .config/op .config/sops
  .local/share/keyrings Library/Keychains .mozilla .config/google-chrome .config/chromium`;
const NOT_SECRET = /[._-](?:example|sample|template|tmpl|dist|defaults|schema)(?:\.\w+)?$|\.(?:pub|md|[jt]s)$/i;

const alternatives = (list: string): string => wordsOf(list).join("|").replaceAll(".", "\\.").replaceAll("*", "[^/]*");
const FILE = new RegExp(`/(?:${alternatives(SECRET_FILES)})$`, "i");
const DIRECTORY = new RegExp(`/(?:${alternatives(SECRET_DIRECTORIES)})/`, "i");

/** Settings that are secret only when someone has put a credential in them. */
const SETTINGS =
  /\/(?:\.npmrc|\.yarnrc\.yml|\.gitconfig|\.?git\/config|modules\/[^/]*\/config|\.bundle\/config|\.\w*(?:shrc|shenv|profile)|\.mcp\.json)$/i;
/** A password or token in a URL, or a setting that is named for one. */
export const CREDENTIAL =
  /https?:\/\/[^\s/@]+@|:\/\/[^\s/@:]*:[^\s/@]+@|(?:token|pass(?:word|wd)?|secret|api-?key|access-?key|_key|oauth|_auth|authident|authorization|extraheader)"?\s*[=:]|^BUNDLE_\w+__\w+: "?\S+:/im;

export function isSecretName(path: Bytes): boolean {
  return (FILE.test(path) || DIRECTORY.test(path)) && !NOT_SECRET.test(path);
}

/** Whether the text shows that a file with a secret name holds none. */
export function holdsNoSecret(path: Bytes, text: Bytes): boolean {
  if (SETTINGS.test(path)) return !CREDENTIAL.test(text);
  return /\.(?:pem|key)$/i.test(path) && /BEGIN (?:CERTIFICATE|PUBLIC KEY)/.test(text) && !text.includes("PRIVATE");
}

/** Programs that tell of a file without showing what it holds. */
export const SHOWS_NO_CONTENTS: ReadonlySet<string> = new Set(
  wordsOf(`ls tree find stat file du df wc test [ realpath readlink touch cksum sum md5sum sha1sum sha224sum sha256sum
    sha384sum sha512sum b2sum shasum`),
);
