### Where a channel sends, its receipts and its errors.

## Destinations

the-folder = the folder { $path }
the-tool = the tool { $word }
a-webhook = a webhook
webhook-at = a webhook at { $word }
email-through = email through { $word }

## Receipts

wrote-read-back = wrote { $path }, and read it back
wrote-been-taken = wrote { $path }, and it has been taken
with-files-beside = { $cause }, with { $n } files beside it
with-one-file-beside = { $cause }, with 1 file beside it
webhook-took = the webhook took it
webhook-took-it-and-said = the webhook took it, and said: { $text }
confirmed-it = { $word } confirmed it
took-mail-said = { $word } took the mail, and said: { $text }
no-channel-publish = There is no channel to publish to.

## Any channel

the-channel = the channel `{ $name }`: { $cause }
for-the-channel = for the channel `{ $name }`, { $cause }
what-went-out-not = { $cause } (What went out is not sent again by a retry.)
no-text = it has no text
was-not-packed = it was not packed
cannot-read-stored-file = cannot read the stored file { $name }: { $cause }

## Folders

cannot-write-in-folder = cannot write in { $path }: { $cause }
mend-permissions-path = mend its permissions, or `path`
cannot-write = cannot write { $path }: { $cause }
cannot-made = { $file } cannot be made: { $cause }
no-name-inside-folder = { $file } is no name inside the folder
exists-other-content = { $path } exists with other content
move-away-set-overwrite = move it away, or set `overwrite = true` for the channel
does-not-read-back = { $path } does not read back as it was written

## Webhooks and chat bots

http-status = HTTP { $n } { $said }
address-been-switched-off = the address has been switched off
channel-address-out-date = the channel's address is out of date
host-unreachable = cannot reach { $word }: { $cause }
cannot-connect = cannot connect to { $word }
check-address-server-runs = check the address, and that its server runs
connection-was-lost = the connection to { $host } was lost: { $cause }
server-packed-answer-unasked = the server packed its answer with { $packing }, unasked
answer-larger-than-mb = the answer is larger than { $n } MB
answer-broke-off = the answer broke off: { $cause }
answer-gzip-damaged = the answer's gzip is damaged: { $fault }
answer-holds-error = its answer holds an error: { $said }
files-have-more = its files have more than { $n } MB
name-fewer = name fewer
would-take-messages-most = it would take { $n } messages, and { $n_most } is the most
row-too-long = a table's row is longer than one message
shorten-row = shorten the one that begins with { $row }
refused-it = { $word } refused it: { $said }
not-how-answers = this is not how { $word } answers: { $said }

## Email

may-have-mail = { $word } may have the mail: { $cause }
mail-answered = it answered { $n } { $said }
connection-was-lost-before = the connection was lost before it answered ({ $cause })
did-not-answer-within = it did not answer within { $n } s
host-silent = { $word }:{ $n_port } did not answer within { $n } s
refused-connection = { $word } refused the connection: { $said }
refused-login = { $word } refused the login: { $said }
refused-sender = { $word } refused the sender: { $said }
refused-recipient = { $word } refused the recipient { $address }: { $said }
refused-mail = { $word } refused the mail: { $said }
offers-no-starttls-mail = { $word } offers no STARTTLS, and mail leaves this machine only over TLS
try-smtps = try smtps://
offers-no-login-password = { $word } offers no login with a password (AUTH PLAIN or LOGIN)
check-settings = check its settings
did-not-ask-mail = { $word } did not ask for the mail's data, and said: { $said }
cannot-reached-over-tls = { $word } cannot be reached over TLS: { $cause }
check-scheme-port-server = check the scheme, the port and the server's certificate
cannot-attached = it cannot be attached as { $format }: { $cause }
mail-would-hold-most = the mail would hold { $size }, and { $most } is the most
make-files-fewer-smaller = make its files fewer or smaller
fewer-files-and-largest = make its files fewer or smaller (the largest is { $file }, { $size })

## A channel that is not ready

no-channel = there is no channel `{ $name }`
add-channels-guildhall-toml = add [channels.{ $name }] to guildhall.toml
scenario-gives-each-channel = this scenario gives each channel its own part, and has none for `{ $name }`
point-one-own = point one of its own ({ $names }) at that place, or add `{ $name }` to its `sections`
variable-not-set = the variable { $word } is not set
set-variable = set { $word }
    .shown = have an admin set { $word } on the server
not-name-variable = `{ $key }` is not the name of a variable
put-value-into-environment = put the value into an environment variable, and give that one's name
cannot-name-channel = that cannot name a channel
does-not-belong-here = `{ $key }` does not belong here
it-is-a-key = it is a key of: { $kinds }
lacks-key = it has no `{ $word }`
name-folder = name the folder
name-one-command-tools = name one of `guildhall tools`
    .shown = name a configured tool
name-recipients = name the recipients
name-sender = name the sender
channel-cannot-read = a channel cannot be `read_only`
use-idempotent-leave-effect = use `idempotent`, or leave `effect` out
needs-exactly-one-url = it needs exactly one of `url` and `url_env`
give-address-variable-holds = give the address, or the variable that holds it
not-web-address = `{ $key }` is not a web address
begin-http-https = begin it with http:// or https://
header-faulty = the header `{ $name }` is faulty
write-value-on-one = write its value on one line
use-only-letters-digits = use only letters, digits and hyphens in its name
unknown-placeholder = `{ $word }` has `{ "{" }{ $name }{ "}" }`
file-placeholders = use { "{" }date{ "}" }, { "{" }scenario{ "}" }, { "{" }target{ "}" } or { "{" }task{ "}" }
subject-placeholders = use { "{" }title{ "}" }, { "{" }date{ "}" }, { "{" }goal{ "}" }, { "{" }scenario{ "}" }, { "{" }target{ "}" } or { "{" }task{ "}" }
put-folder-into-path = put the folder into `path`
secret-not-whsec-base64 = the secret in { $word } is not `whsec_` and Base64
make-one-echo-whsec = make one with: echo whsec_$(openssl rand -base64 32)
    .shown = have an admin make one from 32 random bytes
cannot-called-from-here = `{ $tool }` cannot be called from here
give-step-scenario = give it a step in a scenario
url-holds-password = `url` holds a password
put-into-variable-name = put it into a variable, and name that one in `password_env`
port-465-expects-tls = port 465 expects TLS from the start
begin-address-smtps = begin the address with smtps://
not-address-mail-server = `{ $key }` is not the address of a mail server
write-smtp-host-port = write it as smtp://HOST:PORT or smtps://HOST:PORT, and name the password in `password_env`
user-no-password = it has a user and no password
name-variable-password-env = name a variable in `password_env`
from-needs-exactly-one = `from` needs exactly one address
which-no-mail-address = `{ $key }` has { $text }, which is no mail address
write-lee-example-com = write it as `lee@example.com` or `Lee <lee@example.com>`, with the address itself in ASCII
build-cannot-send-email = this build cannot send email
build-cannot-attach = this build cannot attach { $word }
turn-on-feature-email = turn on the feature `email` of the crate guildhall
turn-on-feature-ooxml = turn on the feature `ooxml` of the crate guildhall
