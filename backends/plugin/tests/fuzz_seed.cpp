// A small library with a symbol table, from which the fuzzer starts.
inline int calls = 0;

int count_call() { return ++calls; }
