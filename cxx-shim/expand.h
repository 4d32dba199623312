/* Part of shim.h: spelling out a pipeline. */

struct WhittlePassBuilder;

/* Writes every pass of the pipeline with its options and adaptors, or else the error. */
bool WhittleExpandPipeline(WhittleText Pipeline, void (*Register)(struct WhittlePassBuilder *), WhittleSink Text);

/* Writes the name that pipelines have for one of LLVM's pass classes, or else the class. */
void WhittlePassName(WhittleText Class, WhittleSink Text);
