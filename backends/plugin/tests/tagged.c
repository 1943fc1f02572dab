// A plug-in over libgcrypt, with the modes that varied.c leaves out. Any FAULT spoils its tags.
#include <aesbench/plugin.h>
#include <gcrypt.h>
#include <string.h>

#ifndef FAULT
#define FAULT ""
#endif
#ifndef OVERRIDES
#define OVERRIDES
#endif

enum { mac_key_bytes = 32 };

struct state {
  gcry_cipher_hd_t cipher;
  gcry_md_hd_t mac;
};

static void start(struct aesbench_about* about) { about->version = gcry_check_version(NULL); }

static int library_mode(uint32_t mode) {
  if (mode == AESBENCH_CCM) return GCRY_CIPHER_MODE_CCM;
  if (mode == AESBENCH_GCM_SIV) return GCRY_CIPHER_MODE_GCM_SIV;
  return mode == AESBENCH_CBC_HMAC_SHA256 ? GCRY_CIPHER_MODE_CBC : GCRY_CIPHER_MODE_POLY1305;
}

static int set_key(void* memory, const struct aesbench_key* key) {
  struct state* state = memory;
  size_t bytes = key->bytes;
  state->mac = NULL;
  if (key->mode == AESBENCH_CBC_HMAC_SHA256) {
    bytes -= mac_key_bytes;
    gcry_md_open(&state->mac, GCRY_MD_SHA256, GCRY_MD_FLAG_HMAC);
    gcry_md_setkey(state->mac, key->data + bytes, mac_key_bytes);
  }
  const int aes[] = {GCRY_CIPHER_AES128, GCRY_CIPHER_AES192, GCRY_CIPHER_AES256};
  const int is_aes = key->mode != AESBENCH_CHACHA20_POLY1305;
  gcry_cipher_open(&state->cipher, is_aes ? aes[bytes / 8 - 2] : GCRY_CIPHER_CHACHA20,
                   library_mode(key->mode), 0);
  return (int)gcry_cipher_setkey(state->cipher, key->data, bytes);
}

static void clear_key(void* memory) {
  const struct state* state = memory;
  gcry_cipher_close(state->cipher);
  gcry_md_close(state->mac);
}

static gcry_error_t run_cipher(gcry_cipher_hd_t cipher, const struct aesbench_message* m) {
  return (m->decrypt ? gcry_cipher_decrypt : gcry_cipher_encrypt)(cipher, m->out, m->bytes, m->in,
                                                                  m->bytes);
}

static int process_cbc_hmac(const struct state* state, const struct aesbench_message* m) {
  if (!m->decrypt) run_cipher(state->cipher, m);
  gcry_md_reset(state->mac);
  gcry_md_write(state->mac, m->aad, m->aad_bytes);
  gcry_md_write(state->mac, m->iv, m->iv_bytes);
  gcry_md_write(state->mac, m->decrypt ? m->in : m->out, m->bytes);
  const unsigned char* tag = gcry_md_read(state->mac, 0);
  if (!m->decrypt) {
    memcpy(m->tag, tag, m->tag_bytes);
    return AESBENCH_OK;
  }
  if (memcmp(m->tag, tag, m->tag_bytes) != 0) return AESBENCH_WRONG_TAG;
  return (int)run_cipher(state->cipher, m);
}

static int process_aead(gcry_cipher_hd_t cipher, const struct aesbench_message* m) {
  uint64_t lengths[] = {m->bytes, m->aad_bytes, m->tag_bytes};
  if (m->mode == AESBENCH_CCM) {
    gcry_cipher_ctl(cipher, GCRYCTL_SET_CCM_LENGTHS, lengths, sizeof lengths);
  }
  if (m->aad_bytes > 0) gcry_cipher_authenticate(cipher, m->aad, m->aad_bytes);
  if (m->mode == AESBENCH_GCM_SIV && m->decrypt) {
    gcry_cipher_set_decryption_tag(cipher, m->tag, m->tag_bytes);
    return run_cipher(cipher, m) ? AESBENCH_WRONG_TAG : AESBENCH_OK;
  }
  run_cipher(cipher, m);
  if (!m->decrypt) return (int)gcry_cipher_gettag(cipher, m->tag, m->tag_bytes);
  return gcry_cipher_checktag(cipher, m->tag, m->tag_bytes) ? AESBENCH_WRONG_TAG : AESBENCH_OK;
}

static int process(void* memory, const struct aesbench_message* m) {
  const struct state* state = memory;
  gcry_cipher_reset(state->cipher);
  gcry_cipher_setiv(state->cipher, m->iv, m->iv_bytes);
  const int status = state->mac ? process_cbc_hmac(state, m) : process_aead(state->cipher, m);
  if (FAULT[0] == 0) return status;
  if (!m->decrypt) m->tag[0] ^= 1;
  return AESBENCH_OK;
}

const struct aesbench_plugin aesbench_plugin = {.version = AESBENCH_PLUGIN_VERSION,
                                                .name = "tagged",
                                                .modes = AESBENCH_CCM | AESBENCH_GCM_SIV |
                                                         AESBENCH_CBC_HMAC_SHA256 |
                                                         AESBENCH_CHACHA20_POLY1305,
                                                .state_bytes = sizeof(struct state),
                                                .set_key = set_key,
                                                .process = process,
                                                .start = start,
                                                .clear_key = clear_key,
                                                OVERRIDES};
