// libsodium's AES-256-GCM and ChaCha20-Poly1305:
//     cc -O2 -shared -fPIC sodium.c -lsodium -o sodium.so
#include <aesbench/plugin.h>
#include <sodium.h>
#include <string.h>

static void start(struct aesbench_about* about) {
  about->version = sodium_version_string();
  if (sodium_init() < 0 || !crypto_aead_aes256gcm_is_available()) {
    about->unavailable = "this libsodium has no AES for this CPU";
  }
}

static int set_key(void* state, const struct aesbench_key* key) {
  if (key->mode == AESBENCH_CHACHA20_POLY1305) {
    memcpy(state, key->data, key->bytes);  // it has no key schedule
    return AESBENCH_OK;
  }
  return crypto_aead_aes256gcm_beforenm(state, key->data);
}

static int seal(void* state, const struct aesbench_message* m) {
  if (m->mode == AESBENCH_CHACHA20_POLY1305) {
    return crypto_aead_chacha20poly1305_ietf_encrypt_detached(
        m->out, m->tag, NULL, m->in, m->bytes, m->aad, m->aad_bytes, NULL, m->iv, state);
  }
  return crypto_aead_aes256gcm_encrypt_detached_afternm(m->out, m->tag, NULL, m->in, m->bytes,
                                                        m->aad, m->aad_bytes, NULL, m->iv, state);
}

static int unseal(void* state, const struct aesbench_message* m) {
  if (m->mode == AESBENCH_CHACHA20_POLY1305) {
    return crypto_aead_chacha20poly1305_ietf_decrypt_detached(m->out, NULL, m->in, m->bytes, m->tag,
                                                              m->aad, m->aad_bytes, m->iv, state);
  }
  return crypto_aead_aes256gcm_decrypt_detached_afternm(m->out, NULL, m->in, m->bytes, m->tag,
                                                        m->aad, m->aad_bytes, m->iv, state);
}

static int process(void* state, const struct aesbench_message* m) {
  if (m->iv_bytes != 12 || m->tag_bytes != 16) return AESBENCH_UNSUPPORTED;
  if (!m->decrypt) return seal(state, m);
  return unseal(state, m) == 0 ? AESBENCH_OK : AESBENCH_WRONG_TAG;
}

const struct aesbench_plugin aesbench_plugin = {
    .version = AESBENCH_PLUGIN_VERSION,
    .name = "sodium",
    .modes = AESBENCH_GCM | AESBENCH_CHACHA20_POLY1305,
    .state_bytes = sizeof(crypto_aead_aes256gcm_state),
    .set_key = set_key,
    .process = process,
    .key_sizes = AESBENCH_256,
    .start = start,
};
