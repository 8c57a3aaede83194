import type { EmbeddingModel, EmbeddingModelStatus } from '../memory/index.ts';
import { formatCount } from '../text/index.ts';

export const formatNoModel = () => 'No model: recall uses keyword search only.';

export function formatEmbeddedTexts(textCount: number): string {
  return `Semantic search covers this base's ${formatCount(textCount, 'text')}.`;
}

export function formatModelInstalled({ model, textCount }: { model: EmbeddingModel; textCount: number }): string {
  return `Installed ${model.name}. ${formatEmbeddedTexts(textCount)}`;
}

export function formatModelStatus({ model, isLoaded }: EmbeddingModelStatus): string {
  return model === null ? formatNoModel() : `${model}${isLoaded ? ', loaded' : ''}`;
}
