import { ANY_READER } from '../../base/access.js';
import { jsonReply, type Route } from '../route.js';
import { staticRoute } from './static-file.js';

const ASSETS = ['start.js', 'swagger-ui-bundle.js', 'swagger-ui.css'];

export const DOCS_ROUTES: Route[] = [
  {
    method: 'GET',
    url: '/openapi.json',
    access: ANY_READER,
    lenient: {},
    async handle() {
      const { describeApi } = await import('../openapi/document.js');
      return jsonReply(describeApi());
    },
  },
  staticRoute('/docs', 'dist/docs/index.html', ANY_READER),
  ...ASSETS.map((name) => staticRoute(`/docs/${name}`, `dist/docs/${name}`, ANY_READER)),
];
