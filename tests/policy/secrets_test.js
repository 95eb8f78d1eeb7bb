import assert from "node:assert/strict";
import { isSecretName, maskSecrets } from "#base/secrets.ts";

Deno.test("names of variables, headers and fields are told apart", () => {
  const secret = `GITHUB_TOKEN PGPASSWORD MYSQL_PWD AWS_SECRET_ACCESS_KEY SECRET_KEY_BASE STRIPE_KEY x-api-key
    Authorization Set-Cookie accessToken user[password] password2 JSESSIONID session_id X-Amz-Signature 密码`;
  const plain = `PATH SSH_AUTH_SOCK TOKEN_FILE token_type max_tokens key sort_key publicKey GIT_AUTHOR_NAME
    passed XDG_SESSION_ID Access-Control-Allow-Credentials Sec-WebSocket-Key tokenizer`;
  assert.deepEqual(secret.split(/\s+/).filter((name) => !isSecretName(name)), []);
  assert.deepEqual(plain.split(/\s+/).filter(isSecretName), []);
});

Deno.test("free text loses its secrets, and quoted source code stays as it is", () => {
  const env = {
    CI_TOKEN: "opensesame",
    DB_PASSWORD: "postgres",
    PWD: "/project",
    TLS_KEY: "first1\nsecond2",
  };
  const rows = [
    ["got opensesame, second2.", "got ***, ***."],
    [`use ghp_${"a1".repeat(18)} now`, "use *** now"],
    ["postgres://me:p@ss@db/shop", "postgres://me:***@db/shop"],
    ["Authorization: Bearer abc123def456", "Authorization: Bearer ***"],
    [
      "API_KEY='a b' x --password=abc /?a=1&token=abc&b=2",
      "API_KEY='***' x --password=*** /?a=1&token=***&b=2",
    ],
    ['{"access_token": "abc123def", "id": "abc123def"}', '{"access_token": "***", "id": "abc123def"}'],
    ["the password is hunter2 密码：hunter2，好", "the password is *** 密码：***，好"],
    ["-----BEGIN PRIVATE KEY-----\nAAAA\nBB==\n-----END", "-----BEGIN PRIVATE KEY-----\n***\n***\n-----END"],
    ["postgres in /project, PWD=/project"],
    ['{"url": "/in?token=abc"} cmd=\'API_KEY=abc x\'', '{"url": "/in?token=***"} cmd=\'API_KEY=*** x\''],
    ["X-Api-Key: abcdef0123456789 NPM_TOKEN: hunter2", "X-Api-Key: *** NPM_TOKEN: ***"],
    ["privateKey: Uint8Array, Unexpected token: 1234567, TOKEN: missing"],
    ["login(token=token, password=read_v2()); TOKEN=$TOKEN; API_KEY=os.environ['K']; password: string"],
    ["if (token==other1) http://host:80/@scope task-runner-for-the-year-2024"],
  ];
  for (const [text, masked = text] of rows) assert.equal(maskSecrets(text, env), masked);
});
