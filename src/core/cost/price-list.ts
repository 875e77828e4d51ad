// A process of its own, which prints one model's prices and ends. The library would hold 15 MB of the core for good.
import { calcPrice } from '@pydantic/genai-prices'

process.stdout.write(JSON.stringify(calcPrice({}, process.argv[2] ?? '')?.model.prices ?? null))
