/* A provider of AES-128-CTR alone, which borrows the default provider's. Its behaviour comes from
   the variable BEHAVIOUR, or else from the option `behaviour` of openssl.cnf:

     polls      pauses each request three times, and gives no descriptor
     signals    pauses each request once, until a thread makes its descriptor readable
     lost       pauses with a descriptor that never becomes readable
     fails      as `polls`, but its 20th request fails
     wrong      gives a wrong last byte
     crashes    crashes in its first request
     passes_on  offers the default provider's ciphers as its own

   The file `seen` gets the most requests that were ever in flight together. */
#define _POSIX_C_SOURCE 200809L
#include <openssl/async.h>
#include <openssl/core_dispatch.h>
#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/params.h>
#include <openssl/provider.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <time.h>
#include <unistd.h>

static const char* behaviour = "";
static OSSL_PROVIDER* default_provider;
static EVP_CIPHER* borrowed;
static __thread int requests, in_flight, most_in_flight;

static int is(const char* name) { return strcmp(behaviour, name) == 0; }

static void count_request(void) {
  if (++in_flight <= most_in_flight) return;
  most_in_flight = in_flight;
  FILE* file = fopen("seen", "w");
  if (file == NULL || fprintf(file, "%d", most_in_flight) < 0 || fclose(file) != 0) abort();
}

static void* answer_later(void* descriptor) {
  const struct timespec delay = {0, 200000};
  nanosleep(&delay, NULL);
  eventfd_write(*(int*)descriptor, 1);
  return NULL;
}

static void close_descriptor(ASYNC_WAIT_CTX* waiter, const void* key, int descriptor, void* data) {
  (void)waiter, (void)key, (void)data;
  close(descriptor);
}

/* It fails if it is resumed before its descriptor is readable. */
static int pause_on_descriptor(ASYNC_WAIT_CTX* waiter) {
  int descriptor = -1;
  void* data = NULL;
  if (!ASYNC_WAIT_CTX_get_fd(waiter, "small", &descriptor, &data)) {
    descriptor = eventfd(0, EFD_NONBLOCK);
    ASYNC_WAIT_CTX_set_wait_fd(waiter, "small", descriptor, NULL, close_descriptor);
  }
  pthread_t device = 0;
  if (is("signals") && pthread_create(&device, NULL, answer_later, &descriptor) != 0) return 0;
  ASYNC_pause_job();
  eventfd_t count = 0;
  const int answered = eventfd_read(descriptor, &count) == 0;
  if (is("signals")) pthread_join(device, NULL);
  return answered;
}

static int wait_for_device(void) {
  ASYNC_JOB* job = ASYNC_get_current_job();
  if (job != NULL && (is("signals") || is("lost"))) {
    return pause_on_descriptor(ASYNC_get_wait_ctx(job));
  }
  for (int i = 0; i < 3 && (is("polls") || is("fails")); ++i) ASYNC_pause_job();
  return 1;
}

/* The output is written only after the pause, so a wait that returns early shows. */
static int update(void* context, unsigned char* out, size_t* written, size_t room,
                  const unsigned char* in, size_t bytes) {
  if (is("crashes") && raise(SIGSEGV) != 0) return 0;
  const int fails = ++requests == 20 && is("fails");
  count_request();
  const int answered = wait_for_device();
  --in_flight;
  int count = 0;
  if (fails || !answered || room < bytes) return 0;
  if (!EVP_EncryptUpdate(context, out, &count, in, (int)bytes)) return 0;
  if (is("wrong")) out[bytes - 1] ^= 1;
  *written = bytes;
  return 1;
}

static int finish(void* context, const unsigned char* out, size_t* written, size_t room) {
  (void)context, (void)out, (void)room;
  *written = 0;
  return 1;
}

static void* new_context(void* provider) {
  (void)provider;
  EVP_CIPHER_CTX* context = EVP_CIPHER_CTX_new();
  EVP_EncryptInit_ex2(context, borrowed, NULL, NULL, NULL);
  return context;
}

static int init(void* context, const unsigned char* key, size_t key_bytes, const unsigned char* iv,
                size_t iv_bytes, const OSSL_PARAM* parameters) {
  (void)key_bytes, (void)iv_bytes;
  return EVP_EncryptInit_ex2(context, NULL, key, iv, parameters);
}

static int get_cipher_parameters(OSSL_PARAM* parameters) {
  return EVP_CIPHER_get_params(borrowed, parameters);
}

typedef void (*Function)(void);

static const OSSL_DISPATCH cipher_functions[] = {
    {OSSL_FUNC_CIPHER_NEWCTX, (Function)new_context},
    {OSSL_FUNC_CIPHER_FREECTX, (Function)EVP_CIPHER_CTX_free},
    {OSSL_FUNC_CIPHER_ENCRYPT_INIT, (Function)init},
    {OSSL_FUNC_CIPHER_DECRYPT_INIT, (Function)init},
    {OSSL_FUNC_CIPHER_UPDATE, (Function)update},
    {OSSL_FUNC_CIPHER_FINAL, (Function)finish},
    {OSSL_FUNC_CIPHER_GET_PARAMS, (Function)get_cipher_parameters},
    {OSSL_FUNC_CIPHER_GET_CTX_PARAMS, (Function)EVP_CIPHER_CTX_get_params},
    {0, NULL}};

static const OSSL_ALGORITHM ciphers[] = {
    {"AES-128-CTR", "provider=not_its_files_name", cipher_functions, NULL},
    {NULL, NULL, NULL, NULL}};

static const OSSL_ALGORITHM* query(void* provider, int operation, int* no_cache) {
  (void)provider;
  if (is("passes_on")) return OSSL_PROVIDER_query_operation(default_provider, operation, no_cache);
  return operation == OSSL_OP_CIPHER ? ciphers : NULL;
}

static int get_parameters(void* provider, OSSL_PARAM* parameters) {
  (void)provider;
  OSSL_PARAM_set_utf8_ptr(OSSL_PARAM_locate(parameters, OSSL_PROV_PARAM_NAME), "A small one");
  OSSL_PARAM_set_utf8_ptr(OSSL_PARAM_locate(parameters, OSSL_PROV_PARAM_VERSION), "0.7");
  return 1;
}

static const OSSL_DISPATCH provider_functions[] = {
    {OSSL_FUNC_PROVIDER_QUERY_OPERATION, (Function)query},
    {OSSL_FUNC_PROVIDER_GET_PARAMS, (Function)get_parameters},
    {0, NULL}};

int OSSL_provider_init(const OSSL_CORE_HANDLE* core, const OSSL_DISPATCH* in,
                       const OSSL_DISPATCH** out, void** provider) {
  OSSL_PARAM options[] = {OSSL_PARAM_utf8_ptr("behaviour", (void*)&behaviour, 0), OSSL_PARAM_END};
  for (; in->function_id != 0; ++in) {
    if (in->function_id == OSSL_FUNC_CORE_GET_PARAMS) OSSL_FUNC_core_get_params(in)(core, options);
  }
  const char* chosen = getenv("BEHAVIOUR");
  if (chosen != NULL) behaviour = chosen;
  OSSL_LIB_CTX* library = OSSL_LIB_CTX_new();
  default_provider = OSSL_PROVIDER_load(library, "default");
  borrowed = EVP_CIPHER_fetch(library, "AES-128-CTR", NULL);
  *out = provider_functions;
  *provider = NULL;
  return 1;
}
