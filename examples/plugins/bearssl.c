// BearSSL's CBC, CTR and GCM:  cc -O2 -shared -fPIC bearssl.c -lbearssl -o bearssl.so
#include <aesbench/plugin.h>
#include <bearssl.h>
#include <string.h>

// AES-NI where the CPU has it, or else the constant-time code.
static const br_block_cbcenc_class* cbc_encryption = &br_aes_ct64_cbcenc_vtable;
static const br_block_cbcdec_class* cbc_decryption = &br_aes_ct64_cbcdec_vtable;
static const br_block_ctrcbc_class* long_counter = &br_aes_ct64_ctrcbc_vtable;
static const br_block_ctr_class* short_counter = &br_aes_ct64_ctr_vtable;
static br_ghash ghash = br_ghash_ctmul64;

static void start(struct aesbench_about* about) {
  about->version = "ct64";  // BearSSL tells no version, so rows name the code that ran
  if (br_aes_x86ni_ctr_get_vtable() == NULL || br_ghash_pclmul_get() == NULL) return;
  about->version = "x86ni";
  cbc_encryption = br_aes_x86ni_cbcenc_get_vtable();
  cbc_decryption = br_aes_x86ni_cbcdec_get_vtable();
  long_counter = br_aes_x86ni_ctrcbc_get_vtable();
  short_counter = br_aes_x86ni_ctr_get_vtable();
  ghash = br_ghash_pclmul_get();
}

struct state {
  union {
    br_aes_gen_cbcenc_keys cbc_encryption;
    br_aes_gen_cbcdec_keys cbc_decryption;
    br_aes_gen_ctrcbc_keys long_counter;
    br_aes_gen_ctr_keys short_counter;
  } keys;
  br_gcm_context gcm;
};

static int set_key(void* memory, const struct aesbench_key* key) {
  struct state* state = memory;
  if (key->mode == AESBENCH_GCM) {
    short_counter->init(&state->keys.short_counter.vtable, key->data, key->bytes);
    br_gcm_init(&state->gcm, &state->keys.short_counter.vtable, ghash);
  } else if (key->mode == AESBENCH_CTR) {
    long_counter->init(&state->keys.long_counter.vtable, key->data, key->bytes);
  } else if (key->decrypt) {
    cbc_decryption->init(&state->keys.cbc_decryption.vtable, key->data, key->bytes);
  } else {
    cbc_encryption->init(&state->keys.cbc_encryption.vtable, key->data, key->bytes);
  }
  return AESBENCH_OK;
}

static int run_gcm(br_gcm_context* gcm, const struct aesbench_message* m) {
  br_gcm_reset(gcm, m->iv, m->iv_bytes);
  br_gcm_aad_inject(gcm, m->aad, m->aad_bytes);
  br_gcm_flip(gcm);
  br_gcm_run(gcm, !m->decrypt, m->out, m->bytes);
  if (m->decrypt) {
    return br_gcm_check_tag_trunc(gcm, m->tag, m->tag_bytes) ? AESBENCH_OK : AESBENCH_WRONG_TAG;
  }
  br_gcm_get_tag_trunc(gcm, m->tag, m->tag_bytes);
  return AESBENCH_OK;
}

// The class with a 128-bit counter takes only whole blocks.
static void run_ctr(const br_aes_gen_ctrcbc_keys* keys, uint8_t* counter, uint8_t* data,
                    size_t bytes) {
  const size_t rest = bytes % 16;
  const size_t whole = bytes - rest;
  long_counter->ctr(&keys->vtable, counter, data, whole);
  if (rest == 0) return;
  uint8_t last[16] = {0};
  memcpy(last, data + whole, rest);
  long_counter->ctr(&keys->vtable, counter, last, sizeof last);
  memcpy(data + whole, last, rest);
}

static int process(void* memory, const struct aesbench_message* m) {
  struct state* state = memory;
  // BearSSL works only in place, so it pays for a copy unless the sweep is --in-place.
  if (m->in != m->out && m->bytes > 0) memcpy(m->out, m->in, m->bytes);
  if (m->mode == AESBENCH_GCM) return run_gcm(&state->gcm, m);

  uint8_t iv[16];
  memcpy(iv, m->iv, sizeof iv);
  if (m->mode == AESBENCH_CTR) {
    run_ctr(&state->keys.long_counter, iv, m->out, m->bytes);
  } else if (m->decrypt) {
    cbc_decryption->run(&state->keys.cbc_decryption.vtable, iv, m->out, m->bytes);
  } else {
    cbc_encryption->run(&state->keys.cbc_encryption.vtable, iv, m->out, m->bytes);
  }
  return AESBENCH_OK;
}

const struct aesbench_plugin aesbench_plugin = {
    .version = AESBENCH_PLUGIN_VERSION,
    .name = "bearssl",
    .modes = AESBENCH_CBC | AESBENCH_CTR | AESBENCH_GCM,
    .state_bytes = sizeof(struct state),
    .set_key = set_key,
    .process = process,
    .start = start,
};
