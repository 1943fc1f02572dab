# Writes OUTPUT, which includes the C++ files of FOLDER. Their names are known only once Verilator
# has run, and one compiler run reads its long headers only once.
file(GLOB sources RELATIVE ${FOLDER} ${FOLDER}/*.cpp)
list(TRANSFORM sources REPLACE ".+" "#include \"\\0\"\n")
file(WRITE ${OUTPUT} ${sources})
